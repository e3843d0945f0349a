/* Reads what a comparison is asked, and takes the figures of its runs. */
#include "analysis/compare/compare.h"
#include "analysis/statistics/profile.h"

#include <math.h>

static bool read_share(const char *option, const char *text, double *share, struct tw_error *error)
{
    return !text || tw_parse_share(text, share, error) || tw_fail_within(error, "%s", option);
}

static bool read_floor(struct tw_compare_settings *settings, const char *text,
                       struct tw_error *error)
{
    struct tw_duration time;
    settings->floor_share = 0;
    if (strchr(text, '%'))
        return read_share("--floor", text, &settings->floor_share, error);
    if (strcmp(text, "0") == 0)
        return true;
    if (!tw_parse_duration(text, &time, error))
        return tw_fail(error, "--floor is a share or a time, such as 1%% or 5ms, not '%s'", text);
    settings->floor_ns = tw_ticks_ns(1, time);
    return true;
}

bool tw_compare_settings_read(struct tw_compare_settings *settings,
                              const struct tw_compare_wishes *wishes, struct tw_error *error)
{
    *settings = (struct tw_compare_settings){
        .has_threshold = wishes->threshold,
        .floor_share = wishes->only ? 0 : 0.01,
        .only = wishes->only,
        .except = wishes->except,
        .confidence = 0.95,
    };
    if (wishes->figure &&
        !tw_figure_parse(wishes->figure, TW_FIGURE_MEAN, &settings->figure, error))
        return tw_fail_within(error, "--of");
    return read_share("--threshold", wishes->threshold, &settings->threshold, error) &&
           read_share("--noise", wishes->noise, &settings->noise, error) &&
           read_share("--confidence", wishes->confidence, &settings->confidence, error) &&
           ((settings->confidence >= 0.5 && settings->confidence < 0.999991) ||
            tw_fail(error, "--confidence is from 50%% to 99.999%%")) &&
           (!wishes->floor || read_floor(settings, wishes->floor, error));
}

/* The whole run's key is no name, since it holds a NUL. */
static bool observe(struct tw_runs_compared *comparison, enum tw_side side, const char *name,
                    struct tw_observation observation)
{
    const uint32_t number = name ? tw_intern(&comparison->names, name, strlen(name))
                                 : tw_intern(&comparison->names, "", 1);
    if (number == TW_NONE || !TW_EXTEND(&comparison->rows, (size_t)number + 1))
        return false;
    struct tw_compared *row = &comparison->rows.items[number];
    row->name = name ? comparison->names.keys.items[number].bytes : TW_WHOLE_RUN;
    row->is_whole_run = !name;
    return TW_PUSH(&row->seen[side], observation);
}

static struct tw_scatter scatter_of(const struct tw_activity *activity)
{
    const double count = (double)activity->whole_count;
    if (count < 2 || activity->whole == 0)
        return (struct tw_scatter){0};
    return (struct tw_scatter){tw_spread_deviation(&activity->durations) * sqrt(count) /
                                   (double)activity->whole,
                               count - 1};
}

/* What happens only once is as unsure as the exclusive times that a run is made of. */
static struct tw_scatter scatter_of_run(const struct tw_activities *activities)
{
    double time = 0;
    double variance = 0;
    double unsteadiness = 0;
    for (size_t i = 0; i < activities->count; i++) {
        const struct tw_scatter scatter = scatter_of(&activities->items[i]);
        const double part = pow(scatter.share * (double)activities->items[i].exclusive, 2);
        time += (double)activities->items[i].exclusive;
        variance += part;
        unsteadiness += part > 0 ? part * part / scatter.freedom : 0;
    }
    return variance > 0
               ? (struct tw_scatter){sqrt(variance) / time, variance * variance / unsteadiness}
               : (struct tw_scatter){0};
}

/* An instance is timed by one clock, whose offset cancels. Its drift adds up over a location's
 * instances to what it is over the run, and its jitter shows in the times themselves. */
static struct tw_observation observation_of(const struct tw_activity *activity,
                                            const struct tw_trace *trace,
                                            const struct tw_observation *run)
{
    const double tick_ns = tw_ticks_ns(1, trace->description.resolution);
    const uint64_t clocks = TW_MIN(TW_MAX(activity->count, 1), trace->catalog.locations.count);
    struct tw_observation observation = {
        .scatter = activity->whole_count > 1 ? scatter_of(activity) : run->scatter,
        .error_ns = run->error_ns * (double)clocks,
        .whole = activity->whole_count,
        .near_gap = activity->near_gap || run->near_gap,
        .is_of_incomplete_run = run->is_of_incomplete_run,
    };
    for (enum tw_figure figure = 0; figure <= TW_FIGURE_MEAN; figure++)
        observation.values[figure] =
            tw_activity_figure(activity, figure) * (figure == TW_FIGURE_COUNT ? 1 : tick_ns);
    return observation;
}

bool tw_compare_is_cut_short(const struct tw_runs_compared *comparison,
                             const struct tw_trace *trace)
{
    const int status = tw_trace_exit_status(trace);
    const struct tw_run_set *before = &comparison->sets[TW_BEFORE];
    return status > 128 || (status != 0 && (before->runs == 0 || status != before->first_status));
}

static bool add_profile(struct tw_runs_compared *comparison, enum tw_side side,
                        const struct tw_trace *trace, const struct tw_activities *activities)
{
    const struct tw_duration resolution = trace->description.resolution;
    const struct tw_totals totals = tw_trace_totals(trace);
    struct tw_run_set *set = &comparison->sets[side];
    if (set->runs++ == 0)
        set->first_status = tw_trace_exit_status(trace);
    const bool is_cut_short = tw_compare_is_cut_short(comparison, trace);
    const struct tw_observation run = {
        .values = {tw_ticks_ns(trace->last_time - trace->start_time, resolution), NAN, NAN, NAN},
        .scatter = scatter_of_run(activities),
        .error_ns = tw_ticks_ns(2 * (tw_wide)totals.clock_error, resolution),
        /* A gap says when it was, so it does not shorten the run. */
        .near_gap = is_cut_short || (!totals.complete && (totals.gaps == 0 || totals.damaged ||
                                                          !trace->ended || trace->shortfall)),
        .is_of_incomplete_run = is_cut_short || !totals.complete,
    };
    set->incomplete_runs += run.is_of_incomplete_run;
    bool fine = observe(comparison, side, NULL, run);
    for (size_t i = 0; i < activities->count && fine; i++) {
        const struct tw_activity *activity = &activities->items[i];
        set->exclusive_ns += tw_ticks_ns(activity->exclusive, resolution);
        fine = !activity->seen ||
               observe(comparison, side, activity->name, observation_of(activity, trace, &run));
    }
    return fine;
}

bool tw_compare_add_run(struct tw_runs_compared *comparison, enum tw_side side,
                        struct tw_trace *trace, struct tw_error *error)
{
    const struct tw_profile_settings settings = {
        .grouping = {.count = 1, .keys = {TW_BY_ACTIVITY}},
        .keeps_durations = true,
    };
    if (tw_trace_totals(trace).events == 0)
        return tw_fail(error, "%s has no event to compare", trace->path);
    struct tw_activities activities;
    const bool fine = tw_profile_compute(&activities, trace, &settings, error) &&
                      (add_profile(comparison, side, trace, &activities) || tw_fail_memory(error));
    tw_activities_free(&activities);
    return fine;
}

void tw_compare_free(struct tw_runs_compared *comparison)
{
    for (size_t i = 0; i < comparison->rows.count; i++) {
        TW_FREE(&comparison->rows.items[i].seen[TW_BEFORE]);
        TW_FREE(&comparison->rows.items[i].seen[TW_AFTER]);
    }
    TW_FREE(&comparison->rows);
    tw_interner_free(&comparison->names);
}
