#include "analysis/statistics/activity.h"

#include <math.h>

static const char *const figure_names[TW_FIGURE_NONE + 1] = {
    "inclusive", "exclusive", "count", "mean",      "deviation",
    "min",       "median",    "max",   "imbalance", "name",
};

static void add(void *sum_row, const void *part_row)
{
    struct tw_activity *sum = sum_row;
    const struct tw_activity *part = part_row;
    sum->inclusive += part->inclusive;
    sum->exclusive += part->exclusive;
    sum->held += part->held;
    sum->open += part->open;
    sum->inclusive_cost_ps += part->inclusive_cost_ps;
    sum->exclusive_cost_ps += part->exclusive_cost_ps;
    sum->open_cost_ps += part->open_cost_ps;
    sum->count += part->count;
    sum->unfinished += part->unfinished;
    sum->marks += part->marks;
    sum->stray_ends += part->stray_ends;
    sum->seen |= part->seen;
    sum->near_gap |= part->near_gap;
    if (part->whole_count > 0)
        tw_activity_add_whole(sum, part->whole, part->whole_count, part->shortest, part->longest);
}

const struct tw_row_type tw_activity_type = {sizeof(struct tw_activity), add};

const char *tw_figure_name(enum tw_figure figure)
{
    return figure_names[figure];
}

bool tw_figure_parse(const char *text, enum tw_figure last, enum tw_figure *figure,
                     struct tw_error *error)
{
    struct tw_buffer choices = {0};
    for (*figure = 0; *figure <= last && strcmp(text, figure_names[*figure]) != 0; ++*figure) {
        const char *joint = *figure == last ? " or " : ", ";
        tw_buffer_print(&choices, "%s%s", *figure > 0 ? joint : "", figure_names[*figure]);
    }
    if (*figure > last)
        tw_error_set(error, "'%s' is no such figure; choose %s", text,
                     choices.failed ? "another" : (const char *)choices.bytes);
    tw_buffer_free(&choices);
    return *figure <= last;
}

tw_wide tw_activity_sum(const struct tw_activity *activity, enum tw_figure figure)
{
    if (figure == TW_FIGURE_COUNT)
        return activity->count;
    return figure == TW_FIGURE_INCLUSIVE ? activity->inclusive : activity->exclusive;
}

double tw_activity_figure(const struct tw_activity *activity, enum tw_figure figure)
{
    if (figure < TW_FIGURE_SUMS)
        return (double)tw_activity_sum(activity, figure);
    if (activity->whole_count == 0)
        return NAN;
    switch (figure) {
    case TW_FIGURE_MEAN:
        return (double)activity->whole / (double)activity->whole_count;
    case TW_FIGURE_DEVIATION:
        return tw_spread_deviation(&activity->durations);
    case TW_FIGURE_MIN:
        return (double)activity->shortest;
    case TW_FIGURE_MEDIAN:
        return tw_spread_percentile(&activity->durations, 50);
    default:
        return (double)activity->longest;
    }
}

/* Where the processor hid some of the cost, the estimate may be more than there is. A chunk cannot
 * tell whether an instance will be whole, so the mean gets the share that all instances have. */
double tw_activity_probe_ns(const struct tw_activity *activity, enum tw_figure figure,
                            struct tw_duration resolution)
{
    const double ns = tw_activity_figure(activity, figure) * tw_ticks_ns(1, resolution);
    if (figure == TW_FIGURE_MEAN)
        return ns * fmin(1, (double)activity->open_cost_ps / 1000 /
                                tw_ticks_ns(TW_MAX(activity->open, 1), resolution));
    const tw_wide cost_ps =
        figure == TW_FIGURE_INCLUSIVE ? activity->inclusive_cost_ps : activity->exclusive_cost_ps;
    return fmin((double)cost_ps / 1000, tw_ticks_ns(tw_activity_sum(activity, figure), resolution));
}
