/* The inside of a profile, and of the workers that fill it. */
#ifndef TW_ANALYSIS_STATISTICS_PROFILER_H
#define TW_ANALYSIS_STATISTICS_PROFILER_H

#include "analysis/statistics/paths.h"
#include "analysis/statistics/profile.h"
#include "analysis/statistics/shortcut.h"

struct tw_profile {
    struct tw_trace *trace;
    struct tw_profile_settings settings;
    bool has_names; /* it is grouped by activity, or by path */
    bool has_paths;
    bool has_values;
    uint32_t *places; /* by location; to weigh them, they are kept apart until the end */
    bool *has_gaps;   /* by location */
    struct tw_groups groups;
};

/* The time of a group's closed instances that began from one on. */
struct tw_cover {
    uint64_t serial;
    tw_wide time;
    tw_wide cost_ps;
};

struct tw_covers {
    TW_VECTOR(struct tw_cover) list;
};

struct tw_profiler {
    const struct tw_profile *profile;
    const struct tw_point *points;
    struct tw_groups groups;
    struct tw_activity spare; /* gets the figures that belong to no group */

    /* Of the chunk in hand. */
    uint32_t location;
    bool near_gap;
    uint64_t event_ps;
    uint64_t value_ps;
    const struct tw_stack *stack; /* not kept for plain activities */

    struct tw_shortcut shortcut;
    struct tw_paths paths;
    size_t first_moved; /* the frames from here up have just lost one below them; or SIZE_MAX */

    /* With expressions, an instance's figures are held until its end tells its group. */
    struct tw_valuer valuer;
    struct tw_instances instances;
    TW_VECTOR(struct tw_activity) held; /* as the instances */
    TW_VECTOR(struct tw_covers) covers; /* by group */
    const struct tw_stack *walked;
    const struct tw_event *event; /* the record in hand */
};

static inline struct tw_activity *tw_profiler_row(struct tw_profiler *profiler, uint32_t group)
{
    return group == TW_NONE ? &profiler->spare
                            : (struct tw_activity *)(void *)profiler->groups.rows.items + group;
}

static inline uint64_t tw_profiler_cost_ps(const struct tw_profiler *profiler,
                                           struct tw_effort effort)
{
    return effort.steps * profiler->event_ps + effort.values * profiler->value_ps;
}

/* All but its inclusive time, and its duration. */
static inline void tw_profiler_add_piece(const struct tw_profiler *profiler,
                                         struct tw_activity *activity, const struct tw_piece *piece)
{
    activity->seen = true;
    activity->near_gap |= profiler->near_gap;
    activity->count += piece->frame->counted;
    activity->exclusive += piece->frame->exclusive;
    activity->exclusive_cost_ps += tw_profiler_cost_ps(profiler, piece->frame->own);
    activity->open += piece->to - piece->from;
    activity->open_cost_ps += tw_profiler_cost_ps(profiler, piece->effort);
    activity->unfinished += piece->ending == TW_ENDING_EXIT;
}

/* If the piece ends a whole instance. */
void tw_profiler_add_duration(struct tw_profiler *profiler, struct tw_activity *activity,
                              const struct tw_piece *piece);

/* These empty the shortcut: the first after each chunk, and the second after the last. */
void tw_profiler_settle_sums(struct tw_profiler *profiler);
void tw_profiler_settle_durations(struct tw_profiler *profiler);

/* The group, but for its values, of an event at the point inside so many of the lowest frames.
 * TW_NONE if it has none of its own. */
uint32_t tw_profiler_group(struct tw_profiler *profiler, size_t frames, uint32_t point);

/* Whether the record is an end that should have had a begin. */
bool tw_profiler_is_stray(const struct tw_profiler *profiler, const struct tw_event *event);

/* Each fills in the visitor: for groups that a chunk alone can tell, and for those with values. */
void tw_profiler_follow_pieces(struct tw_profiler *profiler, struct tw_visitor *visitor);
void tw_profiler_follow_instances(struct tw_profiler *profiler, struct tw_visitor *visitor);

/* For the second: from here on, these are open. */
void tw_profiler_resume(struct tw_profiler *profiler, const struct tw_stack *open);

#endif
