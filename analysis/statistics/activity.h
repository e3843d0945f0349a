/* The figures of an activity, or of any other group of instances. Times are in the trace's ticks.
 */
#ifndef TW_ANALYSIS_STATISTICS_ACTIVITY_H
#define TW_ANALYSIS_STATISTICS_ACTIVITY_H

#include "analysis/statistics/groups.h"

/* How one figure is shared out among the locations of the group's place. */
struct tw_balance {
    tw_wide most;
    uint32_t busiest;   /* the location that has it */
    uint32_t locations; /* on which it ran */
    uint32_t of_locations;
    bool near_gap; /* any of those has one */
};

struct tw_activity {
    struct tw_spread durations; /* of the whole instances, if they were asked for */
    tw_wide inclusive;
    tw_wide exclusive;
    tw_wide held;  /* the part of exclusive in which the port held the program */
    tw_wide whole; /* the sum of the instances that have both their events here */
    tw_wide open;  /* the sum of all instances, also of those inside each other */
    /* What the events in those times have cost, by their ports' calibration. */
    tw_wide inclusive_cost_ps;
    tw_wide exclusive_cost_ps;
    tw_wide open_cost_ps;
    uint64_t whole_count;
    int64_t shortest;
    int64_t longest;
    uint64_t count;
    uint64_t unfinished; /* instances that were open when their location ended */
    uint64_t marks;      /* of its name, if the groups are activities and have no expression */
    uint64_t stray_ends;
    bool seen;
    bool near_gap; /* it ran on a location with a gap, so its figures are lower bounds */

    /* The rest is known when the profile is finished. */
    const char *name;    /* NULL unless it is grouped by activity or path */
    const char *library; /* whose call it is, or NULL */
    uint32_t group;
    uint32_t location; /* the first of its place */
    uint32_t parent;   /* the row of its caller's path, or TW_NONE */
    uint32_t depth;    /* the callers on its path */
    struct tw_balance balance;
};

extern const struct tw_row_type tw_activity_type;

/* Whether it is more than marks. */
static inline bool tw_activity_ran(const struct tw_activity *activity)
{
    return activity->seen || activity->stray_ends > 0;
}

static inline void tw_activity_add_whole(struct tw_activity *activity, tw_wide sum, uint64_t count,
                                         int64_t shortest, int64_t longest)
{
    activity->shortest = activity->whole_count ? TW_MIN(activity->shortest, shortest) : shortest;
    activity->longest = TW_MAX(activity->longest, longest);
    activity->whole += sum;
    activity->whole_count += count;
}

enum tw_figure {
    TW_FIGURE_INCLUSIVE,
    TW_FIGURE_EXCLUSIVE,
    TW_FIGURE_COUNT,
    TW_FIGURE_SUMS, /* the ones above add up over locations */
    TW_FIGURE_MEAN = TW_FIGURE_SUMS,
    TW_FIGURE_DEVIATION,
    TW_FIGURE_MIN,
    TW_FIGURE_MEDIAN,
    TW_FIGURE_MAX,
    TW_FIGURE_IMBALANCE,
    TW_FIGURE_NONE,
};

const char *tw_figure_name(enum tw_figure figure);

/* Takes the name of a figure up to the last. TW_FIGURE_NONE is called "name". */
bool tw_figure_parse(const char *text, enum tw_figure last, enum tw_figure *figure,
                     struct tw_error *error);

tw_wide tw_activity_sum(const struct tw_activity *activity, enum tw_figure figure);

/* NaN if it has none. Not for the imbalance. */
double tw_activity_figure(const struct tw_activity *activity, enum tw_figure figure);

/* The probes' share of the inclusive, exclusive or mean time. */
double tw_activity_probe_ns(const struct tw_activity *activity, enum tw_figure figure,
                            struct tw_duration resolution);

#endif
