#include "analysis/waits/ties.h"

/* A key starts with one of these. */
enum family {
    OF_COMMUNICATOR,
    OF_PHASE,
    OF_TEAM,
    OF_PROCESS, /* this and the rest are in the map of seats */
    OF_RANK,
    OF_JOB,
    OF_MEMBER,
};

/* Whose arrival a member depends on. */
enum need {
    OF_NONE,
    OF_ALL,
    OF_ROOT,
    OF_LOWER,
    SURELY = 4, /* added where MPI cannot let it go on without them */
};

struct arrival {
    bool is_there;
    struct tw_origin origin; /* of it and all lower ranks, once those are there */
};

struct meeting {
    struct tw_map_key key;
    unsigned reason;
    uint64_t size;
    uint64_t arrived;
    uint64_t left;
    bool has_root;
    bool is_given_up;
    struct tw_origin latest;
    struct tw_origin root;
    TW_VECTOR(struct arrival) arrivals; /* of a scan */
    size_t lowest_missing;
    TW_VECTOR(uint32_t) waiters;
};

struct tw_group {
    uint64_t recorded; /* its members that are in the trace, plus one; 0 until that is known */
    uint64_t passed;   /* no member can still arrive at its collectives before this one */
};

/* A counter under a key. */
struct seat {
    uint64_t number;
    uint64_t position; /* of a member, plus one */
};

static struct seat *seat_for(struct tw_replay *replay, struct tw_map_key key)
{
    struct seat *seat = tw_map_find(&replay->seats, &key);
    if (seat)
        return seat;
    seat = calloc(1, sizeof *seat);
    if (tw_replay_has(replay, seat && tw_map_add(&replay->seats, &key, seat)))
        return seat;
    free(seat);
    return NULL;
}

static uint64_t number_at(const struct tw_replay *replay, struct tw_map_key key)
{
    const struct seat *seat = tw_map_find(&replay->seats, &key);
    return seat ? seat->number : 0;
}

static void add_at(struct tw_replay *replay, struct tw_map_key key, uint64_t more)
{
    struct seat *seat = seat_for(replay, key);
    if (seat)
        seat->number += more;
}

static uint64_t job_of(const struct tw_replay *replay, uint32_t process)
{
    return number_at(replay, (struct tw_map_key){{OF_PROCESS, process}});
}

bool tw_meetings_start(struct tw_replay *replay)
{
    const struct tw_trace *trace = replay->digest->trace;
    const struct tw_catalog *catalog = &trace->catalog;
    for (size_t i = 0; i < catalog->ranks.count; i++) {
        const struct tw_rank rank = catalog->ranks.items[i];
        add_at(replay, (struct tw_map_key){{OF_PROCESS, rank.process}},
               rank.job - job_of(replay, rank.process));
    }
    for (size_t i = 0; i < catalog->locations.count; i++) {
        const struct tw_location *location = &catalog->locations.items[i];
        const uint64_t job = job_of(replay, location->process);
        if (location->rank >= 0 && trace->first_chunks[i] < trace->first_chunks[i + 1])
            add_at(replay, (struct tw_map_key){{OF_RANK, job, (uint64_t)location->rank}}, 1);
        for (unsigned phase = 0; phase < 2; phase++)
            add_at(replay, (struct tw_map_key){{OF_JOB, job, phase}},
                   replay->digest->traits[i] >> phase & 1);
    }
    replay->groups = calloc(catalog->communicators.count + 1, sizeof *replay->groups);
    return tw_replay_has(replay, replay->groups) && !replay->failed;
}

static void free_meeting(struct meeting *meeting)
{
    TW_FREE(&meeting->arrivals);
    TW_FREE(&meeting->waiters);
    free(meeting);
}

void tw_meetings_free(struct tw_replay *replay)
{
    for (size_t i = 0; i < replay->meetings.capacity; i++) {
        if (replay->meetings.places[i].thing)
            free_meeting(replay->meetings.places[i].thing);
    }
    for (size_t i = 0; i < replay->seats.capacity; i++)
        free(replay->seats.places[i].thing);
    tw_map_free(&replay->meetings);
    tw_map_free(&replay->seats);
    free(replay->groups);
}

static void wake_all(struct tw_replay *replay, struct meeting *meeting)
{
    while (meeting->waiters.count > 0)
        tw_schedule_wake(&replay->schedule, meeting->waiters.items[--meeting->waiters.count]);
}

static struct meeting *arrive(struct tw_replay *replay, const struct tw_player *player,
                              struct tw_map_key key, uint64_t size, unsigned reason)
{
    struct meeting *meeting = tw_map_find(&replay->meetings, &key);
    if (!meeting) {
        meeting = malloc(sizeof *meeting);
        if (!tw_replay_has(replay, meeting && tw_map_add(&replay->meetings, &key, meeting))) {
            free(meeting);
            return NULL;
        }
        *meeting =
            (struct meeting){.key = key, .reason = reason, .size = size, .latest = player->here};
    }
    tw_origin_join(&meeting->latest, &player->here);
    if (++meeting->arrived >= meeting->size)
        wake_all(replay, meeting);
    return meeting;
}

static unsigned pattern_of(uint64_t operation)
{
    switch (operation) {
    case TW_BARRIER:
        return TW_WAIT_AT_BARRIER;
    case TW_BROADCAST:
    case TW_SCATTER:
    case TW_SCATTERV:
        return TW_LATE_BROADCAST;
    case TW_REDUCE:
    case TW_GATHER:
    case TW_GATHERV:
        return TW_EARLY_REDUCE;
    case TW_SCAN:
    case TW_EXSCAN:
        return TW_EARLY_SCAN;
    default:
        return TW_WAIT_AT_NXN;
    }
}

/* Where a rank may get nothing from some other, MPI may let it go on without that. */
static unsigned need_of(const struct tw_operation *operation, bool is_root)
{
    const uint64_t kind = operation->values[TW_ACT_OPERATION];
    const bool is_even = kind != TW_GATHERV && kind != TW_ALLGATHERV && kind != TW_ALLTOALLV &&
                         kind != TW_ALLTOALLW && kind < TW_CREATE_COMMUNICATOR;
    const unsigned surely =
        kind == TW_BARRIER || (is_even && operation->values[TW_ACT_HAS_RECEIVED]) ? SURELY : 0;
    switch (pattern_of(kind)) {
    case TW_LATE_BROADCAST:
        return is_root ? OF_NONE : OF_ROOT | surely;
    case TW_EARLY_REDUCE:
        return is_root ? OF_ALL | surely : OF_NONE;
    case TW_EARLY_SCAN:
        return OF_LOWER;
    default:
        return OF_ALL | surely;
    }
}

static uint64_t count_recorded(struct tw_replay *replay, uint64_t number)
{
    const struct tw_communicator *communicator =
        &replay->digest->trace->catalog.communicators.items[number];
    struct tw_group *group = &replay->groups[number];
    if (group->recorded > 0)
        return group->recorded - 1;
    for (uint32_t i = 0; i < communicator->size; i++)
        group->recorded +=
            number_at(replay, (struct tw_map_key){{OF_RANK, communicator->job,
                                                   (uint64_t)communicator->members[i]}}) > 0;
    return group->recorded++;
}

static void join_scan(struct tw_replay *replay, const struct tw_player *player, struct seat *seat,
                      struct tw_tie *tie)
{
    const struct tw_catalog *catalog = &replay->digest->trace->catalog;
    struct meeting *meeting = tie->thing;
    const struct tw_communicator *group = &catalog->communicators.items[meeting->key.words[1]];
    for (uint32_t i = 0; i < group->size && seat->position == 0; i++)
        seat->position =
            group->members[i] == catalog->locations.items[player->location].rank ? i + 1 : 0;
    tie->need = seat->position > 1 ? OF_LOWER : OF_NONE;
    if (seat->position == 0 || !tw_replay_has(replay, TW_EXTEND(&meeting->arrivals, group->size)))
        return;
    struct arrival *arrivals = meeting->arrivals.items;
    tie->position = (uint32_t)seat->position - 1;
    arrivals[tie->position] = (struct arrival){true, player->here};
    for (size_t i; (i = meeting->lowest_missing) < group->size && arrivals[i].is_there;
         meeting->lowest_missing++) {
        if (i > 0)
            tw_origin_join(&arrivals[i].origin, &arrivals[i - 1].origin);
    }
}

static struct tw_tie arrive_at_collective(struct tw_replay *replay, const struct tw_player *player,
                                          const struct tw_operation *operation)
{
    const struct tw_catalog *catalog = &replay->digest->trace->catalog;
    const uint64_t number = operation->values[TW_ACT_COMMUNICATOR];
    const int64_t rank = catalog->locations.items[player->location].rank;
    struct tw_tie tie = {.act = TW_ACT_COLLECTIVE};
    if (number >= catalog->communicators.count ||
        catalog->communicators.items[number].first_group > 0 || count_recorded(replay, number) < 2)
        return tie;
    struct seat *seat = seat_for(replay, (struct tw_map_key){{OF_MEMBER, player->process, number}});
    if (!seat)
        return tie;
    /* One who has lost collectives catches up. */
    seat->number = TW_MAX(seat->number, replay->groups[number].passed);
    const unsigned pattern = pattern_of(operation->values[TW_ACT_OPERATION]);
    const struct tw_map_key key = {{OF_COMMUNICATOR, number, seat->number++}};
    struct meeting *meeting = arrive(replay, player, key, count_recorded(replay, number), pattern);
    const bool is_root = rank >= 0 && operation->values[TW_ACT_ROOT] == tw_rank_value(rank);
    tie.thing = meeting;
    if (!meeting || meeting->reason != pattern)
        return tie;
    tie.need = (uint8_t)need_of(operation, is_root);
    if (pattern == TW_EARLY_SCAN)
        join_scan(replay, player, seat, &tie);
    if (is_root && pattern == TW_LATE_BROADCAST) {
        meeting->has_root = true;
        meeting->root = player->here;
        wake_all(replay, meeting);
    }
    return tie;
}

struct tw_tie tw_meeting_arrive(struct tw_replay *replay, struct tw_player *player,
                                const struct tw_operation *operation)
{
    const uint64_t *values = operation->values;
    struct tw_tie tie = {.act = TW_ACT_COLLECTIVE, .need = OF_ALL};
    if (operation->act == TW_ACT_COLLECTIVE)
        return arrive_at_collective(replay, player, operation);
    if (operation->act == TW_ACT_TEAM) {
        const struct tw_map_key key = {{OF_TEAM, player->process, values[0], values[1]}};
        tie.thing = arrive(replay, player, key, values[2], TW_WAIT_AT_OPENMP_BARRIER);
        return tie;
    }
    const uint64_t job = job_of(replay, player->process);
    tie.thing = arrive(replay, player, (struct tw_map_key){{OF_PHASE, job, values[0]}},
                       number_at(replay, (struct tw_map_key){{OF_JOB, job, values[0]}}),
                       values[0] ? TW_WAIT_AT_FINALIZE : TW_REASON_UNTOLD);
    return tie;
}

void tw_meeting_forget(struct tw_replay *replay, struct tw_tie tie)
{
    struct meeting *meeting = tie.thing;
    if (++meeting->left == meeting->arrived &&
        (meeting->arrived >= meeting->size || meeting->is_given_up)) {
        tw_map_remove(&replay->meetings, &meeting->key);
        free_meeting(meeting);
    }
}

/* NULL while it is not known. */
static const struct tw_origin *origin_for(const struct meeting *meeting, struct tw_tie tie)
{
    if ((tie.need & ~SURELY) == OF_ALL)
        return meeting->arrived >= meeting->size ? &meeting->latest : NULL;
    if ((tie.need & ~SURELY) == OF_ROOT)
        return meeting->has_root ? &meeting->root : NULL;
    return meeting->lowest_missing >= tie.position
               ? &meeting->arrivals.items[tie.position - 1].origin
               : NULL;
}

/* The wait for the last of those who did arrive is the least that there was. */
static const struct tw_origin *give_up(struct tw_replay *replay, struct meeting *meeting,
                                       struct tw_tie tie)
{
    meeting->is_given_up |= meeting->key.words[0] == OF_TEAM || tie.need == (OF_ALL | SURELY);
    if (tie.need != (OF_ALL | SURELY))
        return NULL;
    struct tw_group *group = &replay->groups[meeting->key.words[1]];
    group->passed = TW_MAX(group->passed, meeting->key.words[2] + 1);
    return &meeting->latest;
}

bool tw_meeting_leave(struct tw_replay *replay, struct tw_player *player, struct tw_tie tie)
{
    struct meeting *meeting = tie.thing;
    const struct tw_origin *origin = tie.need == OF_NONE ? NULL : origin_for(meeting, tie);
    if (!origin && tie.need != OF_NONE) {
        if (!(tie.need & SURELY
                  ? tw_replay_give_up(replay, player)
                  : tw_replay_reach(replay, player, player->step.exit + replay->skew + 1))) {
            tw_replay_has(replay, TW_PUSH(&meeting->waiters, player->location));
            return false;
        }
        origin = give_up(replay, meeting, tie);
    }
    const int64_t lead = origin ? origin->instant.time - player->step.exit : 0;
    const int64_t explained =
        origin ? (int64_t)origin->instant.clock_error + player->step.clock_error : 0;
    if (origin && tie.need & SURELY)
        tw_replay_check_order(replay, lead, explained);
    if (origin && (tie.need & SURELY || lead <= explained)) {
        tw_depend(replay, player, origin, meeting->reason);
        if ((tie.need & ~SURELY) == OF_ALL && meeting->reason != TW_EARLY_REDUCE)
            player->dependence.aligned = TW_MIN(origin->instant.time, player->step.exit);
    }
    tw_meeting_forget(replay, tie);
    return true;
}
