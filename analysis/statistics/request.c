#include "analysis/statistics/request.h"

enum {
    TABLE_ROWS = 200 /* of groups that the user has chosen */
};

static bool read_listing(struct tw_listing_settings *listing, const struct tw_stats_wishes *wishes,
                         struct tw_error *error)
{
    if (wishes->csv && wishes->json)
        return tw_fail(error, "choose --csv or --json");
    listing->form = tw_sheet_form_of(wishes->csv, wishes->json);
    listing->has_histograms = wishes->histogram;
    uint64_t limit = wishes->by && listing->form == TW_SHEET_TABLE ? TABLE_ROWS : 0;
    if (wishes->limit && !tw_parse_count(wishes->limit, 0, UINT32_MAX, &limit, error))
        return tw_fail_within(error, "--limit");
    listing->limit = (size_t)limit;
    return !wishes->percentiles || tw_parse_percentiles(listing, wishes->percentiles, error) ||
           tw_fail_within(error, "--percentiles");
}

static bool read_grouping(struct tw_grouping *grouping, const struct tw_stats_wishes *wishes,
                          const char *otherwise, struct tw_error *error)
{
    const char *keys = wishes->by ? wishes->by : otherwise;
    if (keys && !tw_grouping_parse(grouping, keys, error))
        return tw_fail_within(error, "--by");
    uint64_t depth = 0;
    if (wishes->depth && !tw_parse_count(wishes->depth, 1, TW_PATH_DEPTH_MAX, &depth, error))
        return tw_fail_within(error, "--depth");
    grouping->depth = (uint32_t)depth;
    return !wishes->depth || tw_grouping_has(grouping, TW_BY_PATH) ||
           tw_fail(error, "--depth is for --by path");
}

static bool read_order(enum tw_figure *order, const struct tw_stats_wishes *wishes,
                       struct tw_error *error)
{
    return !wishes->sort || tw_figure_parse(wishes->sort, TW_FIGURE_NONE, order, error) ||
           tw_fail_within(error, "--sort");
}

static bool read_profile(struct tw_profile_settings *profile, const struct tw_stats_wishes *wishes,
                         struct tw_error *error)
{
    const struct tw_grouping *grouping = &profile->grouping;
    if (wishes->across)
        return tw_fail(error, "--across is for a measure, such as --distance");
    if (!read_grouping(&profile->grouping, wishes, "activity", error))
        return false;
    const bool is_by_time = tw_grouping_has(grouping, TW_BY_PATH) ||
                            (grouping->count == 1 && grouping->keys[0] == TW_BY_ACTIVITY);
    profile->order = is_by_time ? TW_FIGURE_INCLUSIVE : TW_FIGURE_NONE;
    if (!read_order(&profile->order, wishes, error))
        return false;
    if (wishes->of && !tw_figure_parse(wishes->of, TW_FIGURE_COUNT, &profile->balanced, error))
        return tw_fail_within(error, "--of");
    profile->keeps_durations = true;
    profile->weighs_locations =
        wishes->imbalance || wishes->of || profile->order == TW_FIGURE_IMBALANCE;
    return !profile->weighs_locations || !tw_grouping_has(grouping, TW_BY_LOCATION) ||
           tw_fail(error, "an imbalance is between locations, so leave location out of --by");
}

/* Finds the one measure that the options name, if there is any. */
static bool choose_measure(struct tw_stats_request *request, const struct tw_stats_wishes *wishes,
                           struct tw_error *error)
{
    for (enum tw_measure_kind kind = 0; kind < TW_MEASURE_KINDS; kind++) {
        const char *const *names = tw_measure_options[kind];
        const char *const *given = wishes->conditions[kind];
        const bool is_value = kind == TW_MEASURE_VALUE;
        if (!given[0] && !given[1] && !(is_value && wishes->value))
            continue;
        if (is_value && !wishes->value)
            return tw_fail(error, "--on is for --value");
        if (names[1] && !(given[0] && given[1]))
            return tw_fail(error, "--%s needs --%s", names[!given[0]], names[!given[1]]);
        if (request->is_measure)
            return tw_fail(error, "choose one measure; a command file runs several in one pass");
        request->is_measure = true;
        request->measure = (struct tw_measure_settings){
            kind, {given[0], given[1]}, .expression = is_value ? wishes->value : wishes->match};
    }
    if (wishes->match && !wishes->conditions[TW_MEASURE_DURATION][0])
        return tw_fail(error, "--match is for --duration");
    return !wishes->interval || wishes->conditions[TW_MEASURE_FREQUENCY][0] ||
           tw_fail(error, "--interval is for --frequency");
}

static bool read_measure(struct tw_measure_settings *measure, const struct tw_stats_wishes *wishes,
                         struct tw_error *error)
{
    const bool is_of_all = wishes->across || measure->kind == TW_MEASURE_VALUE;
    measure->is_across = wishes->across;
    measure->order = TW_FIGURE_NONE;
    if (!read_grouping(&measure->grouping, wishes, is_of_all ? NULL : "location", error) ||
        !read_order(&measure->order, wishes, error))
        return false;
    if (measure->order < TW_FIGURE_COUNT || measure->order == TW_FIGURE_IMBALANCE)
        return tw_fail(error, "--sort %s is for activities, and not for a measure", wishes->sort);
    if (wishes->imbalance || wishes->of)
        return tw_fail(error, "an imbalance is of activities, and not of a measure");
    if (wishes->across && tw_grouping_has(&measure->grouping, TW_BY_LOCATION))
        return tw_fail(error, "--across takes locations together, so leave location out of --by");
    return !wishes->interval || tw_parse_duration(wishes->interval, &measure->interval, error) ||
           tw_fail_within(error, "--interval");
}

bool tw_stats_request_read(struct tw_stats_request *request, const struct tw_stats_wishes *wishes,
                           struct tw_error *error)
{
    *request = (struct tw_stats_request){0};
    return read_listing(&request->listing, wishes, error) &&
           choose_measure(request, wishes, error) &&
           (request->is_measure ? read_measure(&request->measure, wishes, error)
                                : read_profile(&request->profile, wishes, error));
}
