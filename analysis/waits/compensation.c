#include "analysis/waits/compensation.h"

#include "analysis/waits/cost.h"
#include "analysis/waits/replay.h"
#include "base/file.h"
#include "tdl/copy/copier.h"

#include <math.h>
#include <string.h>

struct anchor {
    struct tw_step_records records;
    int64_t recorded_exit;
    int64_t enter;
    int64_t ready;
    int64_t exit;
};

static int64_t time_of(const struct tw_replay *replay, double clock)
{
    return replay->epoch + (int64_t)fmin(round(clock), (double)TW_TIME_MAX / 2);
}

void tw_anchor_put(struct tw_replay *replay, struct tw_player *player, double entered)
{
    const struct tw_step *step = &player->step;
    const double unfinished =
        step->flags & TW_STEP_UNFINISHED ? (double)(step->exit - step->enter) : 0;
    const struct anchor anchor = {
        .records = player->step.records,
        .recorded_exit = player->step.exit,
        .enter = time_of(replay, entered),
        .ready = time_of(replay, player->dependence.ready.of[TW_RUN_WITHOUT_PROBES]),
        .exit = time_of(replay, player->here.clocks.of[TW_RUN_WITHOUT_PROBES] + unfinished),
    };
    tw_buffer_put(&player->anchors, &anchor, sizeof anchor);
    if (player->anchors.size >= tw_spill_block_bytes(replay->anchors) &&
        !tw_spill_put(replay->anchors, player->location, &player->anchors, replay->error))
        replay->failed = true;
}

struct mover {
    struct tw_copier copier;
    const struct tw_spill *anchors;
    struct tw_loader loader;
    struct tw_chunk chunk;
    struct tw_buffer block;
    double tick_ps;

    /* Of the location. */
    uint32_t location;
    struct tw_cost_meter meter;
    size_t next_block;
    size_t taken; /* of the block */
    struct anchor anchor;
    uint64_t passed;  /* of its records */
    int64_t recorded; /* these two are of the last record */
    int64_t moved;
    double owed; /* the cost that has not yet been taken out */
};

static bool next_anchor(struct mover *mover, struct tw_error *error)
{
    if (mover->taken == mover->block.size) {
        if (mover->next_block == tw_spill_count_blocks(mover->anchors, mover->location))
            return tw_fail(error, "%s changed while it was read", mover->copier.source->path);
        if (!tw_spill_get(mover->anchors, mover->location, mover->next_block++, &mover->block,
                          error))
            return false;
        mover->taken = 0;
    }
    memcpy(&mover->anchor, mover->block.bytes + mover->taken, sizeof mover->anchor);
    mover->taken += sizeof mover->anchor;
    mover->passed = 0;
    mover->owed = 0;
    return true;
}

/* What a stretch is too short to give is taken from the next. In a call, whatever lets others go on
 * moves to its begin, and nothing else comes before what it waited for. */
static int64_t new_time(struct mover *mover, const struct tw_event *event)
{
    const struct anchor *anchor = &mover->anchor;
    const double cost = (double)tw_cost_ps(&mover->meter, event) / mover->tick_ps;
    if (mover->passed >= anchor->records.before + anchor->records.early)
        return TW_MAX(anchor->exit - (anchor->recorded_exit - event->time),
                      TW_MIN(anchor->ready + 1, anchor->exit));
    if (mover->passed >= anchor->records.before)
        return anchor->records.late == 0 && anchor->records.early == 1 ? anchor->exit
                                                                       : anchor->enter;
    /* A hold lies behind its record. */
    const bool is_hold = event->kind == TW_KIND_HOLD;
    const int64_t length = event->time - mover->recorded;
    mover->owed += is_hold ? 0 : cost;
    const int64_t taken = mover->owed < (double)length ? (int64_t)mover->owed : length;
    mover->owed += (is_hold ? cost : 0) - (double)taken;
    return TW_MIN(mover->moved + length - taken, anchor->enter);
}

static bool move_record(struct mover *mover, const struct tw_event *event, struct tw_error *error)
{
    const struct tw_step_records *records = &mover->anchor.records;
    while (mover->passed == records->before + records->early + records->late) {
        if (!next_anchor(mover, error))
            return false;
    }
    struct tw_event moved = *event;
    moved.time = new_time(mover, event);
    mover->moved = moved.time = TW_MAX(moved.time, mover->moved);
    mover->recorded = event->time;
    mover->passed++;
    if (event->kind != TW_KIND_HOLD)
        tw_copier_append(&mover->copier, &moved);
    return true;
}

static bool move_location(struct mover *mover, struct tw_trace *trace, uint32_t location,
                          struct tw_error *error)
{
    bool fine = true;
    tw_copier_location(&mover->copier, location);
    for (size_t i = trace->first_chunks[location]; i < trace->first_chunks[location + 1] && fine;
         i++) {
        if (i == trace->first_chunks[location]) {
            mover->location = location;
            mover->next_block = mover->taken = mover->block.size = 0;
            fine = next_anchor(mover, error);
            mover->recorded = trace->chunks.items[i].head.first_time;
            mover->meter = tw_cost_meter_for(trace->catalog.locations.items[location].cost,
                                             mover->tick_ps, mover->recorded);
            mover->moved = TW_MIN(mover->recorded, mover->anchor.enter);
        }
        fine = fine && tw_chunk_load(&mover->chunk, &mover->loader, trace, i, NULL, error);
        for (size_t count = 1; count > 0 && fine;) {
            fine = tw_chunk_read(&mover->chunk, &count, error);
            for (size_t at = 0; at < count && fine; at++)
                fine = move_record(mover, &mover->chunk.batch[at], error);
        }
    }
    tw_trace_writer_flush(mover->copier.copy->writer);
    return fine;
}

static bool write_moved(struct tw_trace *trace, const struct tw_spill *anchors, int descriptor,
                        struct tw_error *error)
{
    struct tw_copy copy = {.resolution = trace->description.resolution};
    struct mover *mover = calloc(1, sizeof *mover);
    if (!mover)
        return tw_fail_memory(error);
    mover->copier =
        (struct tw_copier){.copy = &copy, .source = trace, .prefix = "", .drops_costs = true};
    mover->anchors = anchors;
    mover->tick_ps = 1000 * tw_ticks_ns(1, copy.resolution);
    copy.writer = tw_trace_writer_new_standard(descriptor, NULL, copy.resolution, error);
    bool fine = copy.writer && tw_copier_start(&mover->copier, error);
    for (uint32_t location = 0; location < trace->catalog.locations.count && fine; location++)
        fine = move_location(mover, trace, location, error);
    if (fine) {
        tw_copier_take_properties(&mover->copier);
        tw_trace_writer_property(copy.writer, "compensated", "yes");
    }
    tw_trace_put_shortfall(trace, "the file", &copy.shortfall);
    tw_copier_free(&mover->copier);
    tw_chunk_free(&mover->chunk);
    tw_loader_free(&mover->loader);
    tw_buffer_free(&mover->block);
    free(mover);
    return tw_copy_finish(&copy, fine, error);
}

static bool find_anchors(struct tw_trace *trace, struct tw_spill *anchors, struct tw_error *error)
{
    struct tw_pass pass = {.trace = trace};
    struct tw_digest digest = {.trace = trace, .window = TW_WHOLE_TRACE, .counts_records = true};
    struct tw_wait_results results = {
        .locations = calloc(trace->catalog.locations.count + 1, sizeof *results.locations)};
    struct tw_replay replay = {.digest = &digest, .results = &results, .anchors = anchors};
    const bool fine = (results.locations || tw_fail_memory(error)) &&
                      tw_digest_start(&digest, &pass, error) && tw_pass_run(&pass, error) &&
                      tw_replay_run(&replay, error);
    tw_pass_free(&pass);
    tw_replay_free(&replay);
    tw_wait_results_free(&results);
    tw_digest_free(&digest);
    return fine;
}

struct tw_trace *tw_trace_compensate(struct tw_trace *trace, struct tw_error *error)
{
    if (tw_trace_event_cost_ns(trace) == 0 && tw_trace_totals(trace).events > 0) {
        tw_error_set(error,
                     tw_catalog_property(&trace->catalog, "compensated")
                         ? "%s: the probes' cost has already been taken out; leave out --compensate"
                         : "%s does not say what its events cost, as only Tickwire's recordings "
                           "do; leave out --compensate",
                     trace->path);
        return NULL;
    }
    struct tw_spill *anchors = tw_spill_new(trace->catalog.locations.count, error);
    const int descriptor =
        anchors && find_anchors(trace, anchors, error) ? tw_temporary_file(error) : -1;
    struct tw_trace *moved =
        descriptor < 0
            ? NULL
            : tw_trace_read_temporary(descriptor, write_moved(trace, anchors, descriptor, error),
                                      trace->path, error);
    tw_spill_free(anchors);
    if (moved) {
        moved->lacks_start = trace->lacks_start;
        moved->lacks_end = trace->lacks_end;
    }
    return moved;
}
