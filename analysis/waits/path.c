#include "analysis/waits/path.h"

#include <string.h>

enum {
    BLOCK_TURNS = 1 << 11
};

bool tw_turns_add(struct tw_turns *turns, struct tw_turn turn, struct tw_error *error)
{
    tw_buffer_put(&turns->block, &turn, sizeof turn);
    if (turns->block.failed)
        return tw_fail_memory(error);
    return ++turns->count % BLOCK_TURNS != 0 ||
           tw_spill_put(turns->spill, turns->stream, &turns->block, error);
}

/* Each that is asked for lies before the last. None can be added afterwards. */
static bool get_turn(struct tw_turns *turns, uint64_t number, struct tw_turn *turn,
                     struct tw_error *error)
{
    const size_t block = (size_t)((number - 1) / BLOCK_TURNS);
    if (block != turns->count / BLOCK_TURNS) {
        if (!tw_spill_get(turns->spill, turns->stream, block, &turns->block, error))
            return false;
        turns->count = (uint64_t)block * BLOCK_TURNS;
    }
    memcpy(turn, turns->block.bytes + (number - 1) % BLOCK_TURNS * sizeof *turn, sizeof *turn);
    return true;
}

struct place {
    struct tw_step_reader reader;
    struct tw_step step;
    bool has_step;
};

struct walk {
    const struct tw_digest *digest;
    struct tw_path_times *times;
    struct place *places;
    struct tw_window stretch;
    int64_t told; /* of it */
};

static void add_overlap(struct walk *walk, uint32_t subject, int64_t from, int64_t to)
{
    const int64_t ticks = tw_ticks_in(walk->stretch, from, to);
    walk->times->of_subjects[subject] += ticks;
    walk->told += ticks;
}

static void add_step(struct walk *walk, const struct tw_step *step)
{
    int64_t time = step->start;
    for (size_t i = 0; i < step->spent.count; time += step->spent.items[i++].ticks)
        add_overlap(walk, step->spent.items[i].subject, time, time + step->spent.items[i].ticks);
    add_overlap(walk, step->flags & TW_STEP_IDLE ? walk->digest->subjects.idle : step->call,
                step->enter, step->exit);
}

/* What lies before a location's first record is the time that it took to start. */
static bool add_stretch(struct walk *walk, uint32_t location, struct tw_error *error)
{
    struct place *place = &walk->places[location];
    walk->told = 0;
    place->reader.spill = walk->digest->spill;
    place->reader.location = location;
    do {
        if (place->has_step && place->step.exit > walk->stretch.from)
            add_step(walk, &place->step);
        if (place->has_step && place->step.exit >= walk->stretch.to)
            break;
        if (!tw_step_read(&place->reader, walk->stretch.from, &place->step, &place->has_step,
                          error))
            return false;
    } while (place->has_step);
    const int64_t length = walk->stretch.to - walk->stretch.from;
    walk->times->of_subjects[walk->digest->subjects.idle] += length - walk->told;
    walk->times->of_locations[location].critical += length;
    return true;
}

/* The reversed turns come in order when they are read from their last. */
static bool walk_forward(struct walk *walk, struct tw_turns *reversed, int64_t end,
                         const struct tw_wait_listener *listener, struct tw_error *error)
{
    struct tw_turn turn = {0};
    uint64_t number = reversed->count;
    bool fine = get_turn(reversed, number, &turn, error);
    walk->times->span = (struct tw_window){turn.time, end};
    for (; number > 0 && fine; number--) {
        const uint32_t location = (uint32_t)turn.location;
        walk->stretch = (struct tw_window){turn.time, end};
        fine = number == 1 || get_turn(reversed, number - 1, &turn, error);
        walk->stretch.to = number == 1 ? end : turn.time;
        if (!fine || walk->stretch.from == walk->stretch.to)
            continue;
        fine = add_stretch(walk, location, error);
        if (listener->path)
            listener->path(listener->context, location, walk->stretch);
    }
    return fine;
}

bool tw_path_follow(struct tw_turns *turns, uint64_t last, int64_t end,
                    const struct tw_digest *digest, const struct tw_wait_listener *listener,
                    struct tw_path_times *times, struct tw_error *error)
{
    const size_t locations = digest->trace->catalog.locations.count;
    struct tw_turns reversed = {.spill = turns->spill, .stream = turns->stream + 1};
    struct walk walk = {digest, times, calloc(locations, sizeof(struct place)), {0}, 0};
    bool fine = walk.places || tw_fail_memory(error);
    /* With clocks that disagree, a turn may be later than one that follows it. */
    for (struct tw_turn turn = {last, end, 0}; turn.before != 0 && fine;) {
        const int64_t later = turn.time;
        fine = get_turn(turns, turn.before, &turn, error);
        turn.time = TW_MIN(turn.time, later);
        fine = fine && tw_turns_add(&reversed, turn, error);
    }
    fine = fine && walk_forward(&walk, &reversed, end, listener, error);
    for (size_t i = 0; i < locations && walk.places; i++) {
        tw_buffer_free(&walk.places[i].reader.block);
        tw_step_free(&walk.places[i].step);
    }
    free(walk.places);
    tw_buffer_free(&reversed.block);
    return fine;
}
