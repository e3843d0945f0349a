#include "analysis/report/findings.h"

#include "analysis/waits/output.h"
#include "base/text.h"

/* A smaller share of the run is not worth a word. */
#define LEAST_SHARE 0.005
/* The recorder alone makes threads wait for less of a run than this. */
#define CROWDED_SHARE 0.25

struct search {
    struct tw_run_findings *findings;
    const struct tw_wait_results *results;
    double span;
    /* MPI's start and end are a finding of their own, and the rest is measured without them. */
    double busy_span;
};

static void free_finding(struct tw_run_finding *finding)
{
    tw_buffer_free(&finding->headline);
    tw_buffer_free(&finding->account);
}

/* NULL unless it is among the largest so far. */
static struct tw_run_finding *enter(struct search *search, const char *kind, double share,
                                    const char *advice)
{
    struct tw_run_findings *findings = search->findings;
    const bool is_full = findings->count == TW_RUN_FINDINGS_MAX;
    if (!(share >= LEAST_SHARE) ||
        (is_full && share <= findings->items[TW_RUN_FINDINGS_MAX - 1].share))
        return NULL;
    if (is_full)
        free_finding(&findings->items[--findings->count]);
    size_t place = findings->count++;
    for (; place > 0 && findings->items[place - 1].share < share; place--)
        findings->items[place] = findings->items[place - 1];
    findings->items[place] =
        (struct tw_run_finding){.kind = kind, .share = share, .advice = advice};
    return &findings->items[place];
}

static double time_that_matters(const struct search *search, unsigned pattern)
{
    const struct tw_wait_results *results = search->results;
    double time = (double)results->patterns[pattern].time;
    /* In a run that ends well, these are threads with nothing left to do. */
    if (pattern == TW_NEVER_ENDED && tw_trace_exit_status(results->trace) == 0 &&
        !tw_trace_was_stopped(results->trace) && results->trace->ended)
        return 0;
    for (size_t i = 0; i < results->trace->catalog.locations.count; i++) {
        const struct tw_location_times *times = &results->locations[i];
        if (pattern == TW_WAIT_FOR_THREAD && !times->works)
            time -= (double)times->waits[pattern];
    }
    return time;
}

static void tell_causes(const struct search *search, const struct tw_wait_total *total,
                        struct tw_buffer *out)
{
    for (size_t i = 0; i < TW_MIN(total->activities.count, 2); i++) {
        const struct tw_cause *cause = &total->activities.items[i];
        if (i > 0 && 5 * cause->time < total->time)
            return;
        tw_buffer_print(out, i == 0 ? " %s of it goes back to " : " Another %s goes back to ",
                        tw_format_share((double)cause->time, (double)total->time).text);
        tw_put_named(out, cause->activity);
        tw_buffer_print(out, " on ");
        tw_put_cause_place(out, search->results, cause);
        tw_buffer_print(out, ".");
    }
}

/* The part that has most of the pattern's time, or else the pattern.
 * MPI_Waitall takes its messages in any order. One that is early there is mostly a neighbour's for
 * the next step, which no order of receives would help. */
static unsigned telling_part(const struct tw_wait_results *results, unsigned pattern)
{
    for (unsigned i = 0; i < TW_PATTERNS && pattern == TW_LATE_SENDER; i++) {
        const struct tw_wait_total *part = &results->patterns[i];
        if (tw_pattern_is_part(i) && 2 * part->time > results->patterns[pattern].time &&
            strcmp(part->sites.items->call, "MPI_Waitall") != 0)
            return i;
    }
    return pattern;
}

static void find_wait(struct search *search, unsigned pattern)
{
    const struct tw_wait_results *results = search->results;
    const struct tw_wait_total *total = &results->patterns[pattern];
    const double all = (double)results->location_time;
    const unsigned part = telling_part(results, pattern);
    struct tw_run_finding *finding =
        total->time > 0 ? enter(search, tw_patterns[pattern].name,
                                time_that_matters(search, pattern) / all, tw_patterns[part].advice)
                        : NULL;
    if (!finding)
        return;
    const struct tw_site *site = total->sites.items;
    tw_buffer_print(&finding->headline, "Waiting %s takes %s of all time",
                    tw_patterns[pattern].meaning, tw_format_share((double)total->time, all).text);
    struct tw_buffer *out = &finding->account;
    tw_buffer_print(out, "That is %s", tw_waits_spell(search->results, (double)total->time).text);
    if (100 * (total->upper - total->lower) > total->time)
        tw_buffer_print(out, " (%s to %s, by the clock error)",
                        tw_waits_spell(search->results, (double)total->lower).text,
                        tw_waits_spell(search->results, (double)total->upper).text);
    tw_buffer_print(out, " in %s, %s in %s%s", tw_format_plural(total->count, "wait").text,
                    total->sites.count > 1 ? "above all" : "all", site->call,
                    site->caller.name ? " from " : "");
    if (site->caller.name)
        tw_put_named(out, site->caller);
    tw_buffer_print(out, ".");
    if (pattern == TW_NEVER_ENDED) {
        tw_buffer_print(out, " It is stuck on ");
        tw_put_cause_place(out, results, total->activities.items);
        tw_buffer_print(out, ".");
    } else {
        tell_causes(search, total, out);
    }
    if (part != pattern)
        tw_buffer_print(out, " Most of it is waiting %s.", tw_patterns[part].meaning);
    if (results->knows_probe_cost && total->without_probes < 0.9 * (double)total->time)
        tw_buffer_print(out, " Without the probes it would be %s.",
                        tw_waits_spell(search->results, total->without_probes).text);
    finding->places[0] =
        (struct tw_run_finding_place){"The cause", total->activities.items->activity, NULL};
    finding->places[1] = (struct tw_run_finding_place){"The wait", site->caller, site->call};
}

/* Any activity that only one thread can do at a time is above its mean, however evenly it is
 * shared out. */
static void advise_on_hot_spot(const struct tw_wait_results *results,
                               const struct tw_critical_activity *activity,
                               struct tw_run_finding *finding)
{
    const double time = (double)activity->time;
    finding->advice = "Make it faster, or record what it calls to see more.";
    if (activity->lock_waits > 0) {
        tw_buffer_print(&finding->headline, ", and runs under a contended lock");
        tw_buffer_print(&finding->account,
                        " The threads take turns in it, which causes %s of waiting.",
                        tw_waits_spell(results, (double)activity->lock_waits).text);
        finding->advice = "Move it out of the lock, split the lock, or make it faster.";
    } else if (results->working_locations > 1 && time - activity->mean > time / 4) {
        tw_buffer_print(&finding->account, " The %s spend only %s in it on average.",
                        tw_format_plural(results->working_locations, "working location").text,
                        tw_waits_spell(results, activity->mean).text);
        finding->advice = "Share it out among all of them evenly, or make it faster.";
    }
    if (tw_text_starts_with(activity->activity.name, "(code before "))
        finding->advice =
            "To see which functions that is, build it with 'tickwire cc'; for MPI, "
            "with TICKWIRE_CC=mpicc.";
}

static void find_hot_spot(struct search *search, const struct tw_gain *gain)
{
    const struct tw_wait_results *results = search->results;
    const struct tw_critical_activity *activity = results->critical.items;
    const struct tw_critical_activity *end = activity + results->critical.count;
    while (activity < end && activity->activity.name != gain->activity.name)
        activity++;
    struct tw_run_finding *finding =
        activity < end ? enter(search, "hot_spot", gain->gain / search->busy_span, NULL) : NULL;
    if (!finding)
        return;
    const double time = (double)activity->time;
    tw_buffer_print(&finding->headline, "%s is %s of the critical path", gain->activity.name,
                    tw_format_share(TW_MIN(time, search->busy_span), search->busy_span).text);
    if (tw_waits_leave_out_phases(results))
        tw_buffer_print(&finding->headline, " %s", tw_waits_busy_place(results));
    struct tw_buffer *out = &finding->account;
    tw_buffer_print(out, "The critical path spends %s in ",
                    tw_waits_spell(search->results, time).text);
    tw_put_named(out, gain->activity);
    tw_buffer_print(out, ". If that were %.0f%% shorter, the run would end %s sooner.",
                    100 * gain->share, tw_waits_spell(search->results, gain->gain).text);
    advise_on_hot_spot(results, activity, finding);
    finding->places[0] = (struct tw_run_finding_place){"The activity", gain->activity, NULL};
}

static const struct tw_critical_activity *longest_of(const struct tw_wait_results *results,
                                                     enum tw_nature nature)
{
    for (size_t i = 0; i < results->critical.count; i++) {
        if (results->critical.items[i].nature == nature)
            return &results->critical.items[i];
    }
    return NULL;
}

static void find_transfer(struct search *search)
{
    const struct tw_efficiencies *all = &search->results->efficiencies;
    const struct tw_critical_activity *call = longest_of(search->results, TW_NATURE_CALL);
    struct tw_run_finding *finding =
        all->exist && call ? enter(search, "transfer", 1 - all->transfer,
                                   "Make fewer calls with more in each, or overlap them with work.")
                           : NULL;
    if (!finding)
        return;
    tw_buffer_print(&finding->headline, "The calls that communicate take %s of the run",
                    tw_format_share(1 - all->transfer, 1).text);
    tw_buffer_print(&finding->account,
                    "If they took no time apart from waiting, %s would become %s. On the critical "
                    "path the longest is %s, with %s.",
                    tw_waits_spell(search->results, search->busy_span).text,
                    tw_waits_spell(search->results, all->ideal_span).text, call->activity.name,
                    tw_waits_spell(search->results, (double)call->time).text);
}

static void find_unseen_wait(struct search *search)
{
    const struct tw_wait_results *results = search->results;
    struct tw_run_finding *finding =
        enter(search, "unseen_wait", tw_waits_unseen_share(results),
              "Look in the Gantt chart at what the others do meanwhile, and even that out.");
    if (!finding)
        return;
    tw_buffer_print(
        &finding->headline, "%s takes %s of all time", results->longest_call,
        tw_format_share((double)results->call_time, (double)results->location_time).text);
    tw_buffer_print(&finding->account,
                    "That is %s, yet the run would gain far less if it took no time. So it "
                    "probably waits, but the trace does not show for what.",
                    tw_waits_spell(search->results, (double)results->call_time).text);
}

static void find_idleness(struct search *search)
{
    const struct tw_wait_results *results = search->results;
    const double share = (double)results->idle_time / (double)TW_MAX(results->location_time, 1);
    struct tw_run_finding *finding = enter(
        search, "idle", share, "Make the serial code between the regions parallel, or shorter.");
    if (!finding)
        return;
    tw_buffer_print(&finding->headline, "OpenMP's threads have nothing to do for %s of all time",
                    tw_format_share(share, 1).text);
    tw_buffer_print(&finding->account, "They spend %s outside parallel regions.",
                    tw_waits_spell(search->results, (double)results->idle_time).text);
}

static void find_start(struct search *search)
{
    const double time = search->span - search->busy_span;
    struct tw_run_finding *finding = time > search->busy_span
                                         ? enter(search, "start", time / search->span,
                                                 "Measure a longer run, if real ones are longer.")
                                         : NULL;
    if (!finding)
        return;
    tw_buffer_print(&finding->headline, "MPI's %s %s of the whole run",
                    !search->results->has_init        ? "end takes"
                    : search->results->lacks_finalize ? "start takes"
                                                      : "start and end take",
                    tw_format_share(time, search->span).text);
    tw_buffer_print(&finding->account, "Only %s of %s lie %s.",
                    tw_waits_spell(search->results, search->busy_span).text,
                    tw_waits_spell(search->results, search->span).text,
                    tw_waits_busy_place(search->results));
}

static void find_probes(struct search *search)
{
    const double gain = TW_MIN(search->results->probe_gain, search->busy_span);
    struct tw_run_finding *finding =
        enter(search, "probes", gain > 0.02 * search->busy_span ? gain / search->busy_span : 0,
              "Record fewer points, as 'tickwire points TRACE' proposes, or add --compensate.");
    if (!finding)
        return;
    tw_buffer_print(&finding->headline, "Measuring the run takes about %s of it",
                    tw_format_share(gain, search->busy_span).text);
    tw_buffer_print(&finding->account,
                    "Without its %s, the run would end about %s sooner. Short activities seem "
                    "longer than they are.",
                    tw_format_plural(tw_trace_totals(search->results->trace).events, "event").text,
                    tw_waits_spell(search->results, gain).text);
}

static bool blames_calls(const struct tw_run_findings *findings)
{
    for (size_t i = 0; i < findings->count; i++) {
        const char *kind = findings->items[i].kind;
        if (strcmp(kind, "transfer") == 0 || strcmp(kind, "unseen_wait") == 0)
            return true;
    }
    return false;
}

/* A thread most often loses its processor inside a call, which then seems slow. */
static void doubt_crowding(struct tw_run_findings *findings, const struct tw_wait_results *results)
{
    const struct tw_catalog *catalog = &results->trace->catalog;
    const char *stated = tw_catalog_property(catalog, "processors");
    const char *pressure = tw_catalog_property(catalog, "processor_pressure");
    uint64_t processors = 0;
    double share = 0;
    if (!blames_calls(findings))
        return;
    if (stated && tw_parse_count(stated, 1, UINT32_MAX, &processors, &(struct tw_error){0}) &&
        results->working_locations > processors)
        tw_buffer_print(
            &findings->doubts,
            "%s ran on a computer with %s, so the calls may only have waited for one.\n",
            tw_format_plural(results->working_locations, "location").text,
            tw_format_plural(processors, "processor").text);
    else if (pressure && tw_parse_share(pressure, &share, &(struct tw_error){0}) &&
             share >= CROWDED_SHARE)
        tw_buffer_print(
            &findings->doubts,
            "The computer was busy: for %s of the run, threads on it lacked a processor. The calls "
            "may only have waited for one, so record on an idle computer.\n",
            tw_format_share(share, 1).text);
}

bool tw_run_findings_choose(struct tw_run_findings *findings, const struct tw_wait_results *results,
                            struct tw_error *error)
{
    const double span = (double)(results->span.to - results->span.from);
    struct search search = {findings, results, span, (double)tw_waits_busy_span(results)};
    findings->results = results;
    tw_put_wait_doubts(&findings->doubts, results);
    if (findings->doubts.failed)
        return tw_fail_memory(error);
    if (search.busy_span == 0 || tw_waits_are_of_tasks(results))
        return true;
    tw_waits_tell_basis(results, findings->basis);
    for (unsigned pattern = 0; pattern < TW_PATTERNS; pattern++) {
        if (!tw_pattern_is_part(pattern))
            find_wait(&search, pattern);
    }
    for (size_t i = 0; i < results->gains.count; i++)
        find_hot_spot(&search, &results->gains.items[i]);
    find_transfer(&search);
    find_unseen_wait(&search);
    find_idleness(&search);
    find_start(&search);
    find_probes(&search);
    doubt_crowding(findings, results);
    for (size_t i = 0; i < findings->count; i++) {
        if (findings->items[i].headline.failed || findings->items[i].account.failed)
            return tw_fail_memory(error);
    }
    return !findings->doubts.failed || tw_fail_memory(error);
}

void tw_run_findings_free(struct tw_run_findings *findings)
{
    tw_buffer_free(&findings->doubts);
    while (findings->count > 0)
        free_finding(&findings->items[--findings->count]);
}
