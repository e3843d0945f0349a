/* The overview for people. */
#include "analysis/waits/output.h"
#include "analysis/waits/unseen.h"
#include "base/printed.h"

#include "base/table.h"

#include <math.h>
#include <string.h>

/* Patterns with less of the locations' time are not explained. */
#define EXPLAINED_SHARE 0.001

struct page {
    const struct tw_wait_results *results;
    size_t top;
    FILE *file;
    struct tw_error *error;
    struct tw_buffer cell;
};

static const char *take_cell(struct page *page)
{
    const char *text = tw_printed(&page->cell);
    page->cell.size = 0;
    return text;
}

static void add_pattern(struct page *page, struct tw_table *table, const char *title,
                        const struct tw_wait_total *total)
{
    const struct tw_wait_results *results = page->results;
    const double time = (double)total->time;
    tw_table_add_row(
        table, (const char *[]){title, tw_waits_spell(page->results, time).text,
                                tw_format_share(time, (double)results->location_time).text,
                                tw_format_count(total->count).text,
                                tw_waits_spell(page->results, (double)total->longest).text,
                                tw_waits_spell(page->results, (double)total->lower).text,
                                tw_waits_spell(page->results, (double)total->upper).text,
                                results->knows_probe_cost
                                    ? tw_waits_spell(page->results, total->without_probes).text
                                    : ""});
}

static bool write_patterns(struct page *page, const unsigned *order, size_t count)
{
    const struct tw_wait_results *results = page->results;
    const double sum = (double)tw_waits_sum(results);
    const struct tw_label locations = tw_format_plural(results->active_locations, "location");
    if (sum == 0)
        fprintf(page->file, "No waits%s on %s.\n", results->unseen.count > 0 ? " are recorded" : "",
                locations.text);
    else
        fprintf(page->file, "Waiting takes %s, which is %s of the time of %s.\n",
                tw_waits_spell(page->results, sum).text,
                tw_format_share(sum, (double)results->location_time).text, locations.text);
    char basis[TW_BASIS_SIZE];
    tw_waits_tell_basis(results, basis);
    if (basis[0])
        fprintf(page->file, "%s\n", basis);
    if (count == 0)
        return true;
    struct tw_table table = {.alignment = "lrrrrrrr"};
    tw_table_add_row(&table, (const char *[]){"Pattern", "Time", "Share", "Waits", "Longest",
                                              "At least", "At most",
                                              results->knows_probe_cost ? "Without probes" : ""});
    for (size_t i = 0; i < count; i++)
        add_pattern(page, &table, tw_pattern_row_title(order[i]), &results->patterns[order[i]]);
    fputc('\n', page->file);
    return tw_table_finish(&table, page->file, page->error);
}

static bool is_listed(const struct page *page, size_t index, tw_wide time, tw_wide whole)
{
    return index < page->top && (index == 0 || 100 * time >= whole);
}

static void add_part(struct page *page, struct tw_table *table, const char *lead, tw_wide time,
                     tw_wide whole)
{
    tw_table_add_row(table,
                     (const char *[]){"", lead, tw_waits_spell(page->results, (double)time).text,
                                      tw_format_share((double)time, (double)whole).text,
                                      take_cell(page)});
}

static bool explain(struct page *page, unsigned pattern)
{
    const struct tw_wait_total *total = &page->results->patterns[pattern];
    if ((double)total->time <= EXPLAINED_SHARE * (double)page->results->location_time)
        return true;
    fprintf(page->file, "\n%s: waiting %s\n", tw_patterns[pattern].title,
            tw_patterns[pattern].meaning);
    struct tw_table table = {.alignment = "llrrl"};
    for (size_t i = 0; i < total->activities.count &&
                       is_listed(page, i, total->activities.items[i].time, total->time);
         i++) {
        const struct tw_cause *cause = &total->activities.items[i];
        tw_put_named(&page->cell, cause->activity);
        tw_buffer_print(&page->cell, " on ");
        tw_put_cause_place(&page->cell, page->results, cause);
        add_part(page, &table,
                 i > 0                       ? ""
                 : pattern == TW_NEVER_ENDED ? "stuck in"
                                             : "caused by",
                 cause->time, total->time);
    }
    for (size_t i = 0;
         i < total->sites.count && is_listed(page, i, total->sites.items[i].time, total->time);
         i++) {
        const struct tw_site *site = &total->sites.items[i];
        tw_buffer_print(&page->cell, "%s%s", site->call, site->caller.name ? " in " : "");
        if (site->caller.name)
            tw_put_named(&page->cell, site->caller);
        add_part(page, &table, i == 0 ? "spent in" : "", site->time, total->time);
    }
    return tw_table_finish(&table, page->file, page->error);
}

static bool write_path(struct page *page)
{
    const struct tw_wait_results *results = page->results;
    const int64_t length = results->critical_span.to - results->critical_span.from;
    struct tw_table table = {.alignment = "lrrrl"};
    tw_table_add_row(&table,
                     (const char *[]){"Critical path",
                                      tw_waits_spell(page->results, (double)length).text,
                                      tw_critical_share_title(results).text, "Above the mean", ""});
    for (size_t i = 0;
         i < results->critical.count &&
         is_listed(page, i, results->critical.items[i].time, tw_waits_busy_span(results));
         i++) {
        const struct tw_critical_activity *activity = &results->critical.items[i];
        const double time = (double)activity->time;
        tw_buffer_print(&page->cell, "  ");
        tw_put_named(&page->cell, activity->activity);
        tw_table_add_row(
            &table,
            (const char *[]){take_cell(page), tw_waits_spell(page->results, time).text,
                             tw_critical_share(results, activity).text,
                             tw_waits_spell(page->results, fmax(time - activity->mean, 0)).text,
                             activity->lock_waits > 0 ? "under a contended lock" : ""});
    }
    fputc('\n', page->file);
    return tw_table_finish(&table, page->file, page->error);
}

static bool write_gains(struct page *page)
{
    const struct tw_wait_results *results = page->results;
    const double span = (double)tw_waits_busy_span(results);
    if (results->gains.count == 0 && !results->knows_probe_cost)
        return true;
    struct tw_table table = {.alignment = "lrrr"};
    tw_table_add_row(
        &table, (const char *[]){results->unseen.count > 0 ? "Shortening (doubtful)" : "Shortening",
                                 "its exclusive time by", "would gain", "of the run"});
    for (size_t i = 0; i < results->gains.count; i++) {
        const struct tw_gain *gain = &results->gains.items[i];
        if (!results->are_gains_asked_for && i > 0 && (i >= page->top || 1000 * gain->gain < span))
            break;
        tw_buffer_print(&page->cell, "  ");
        tw_put_named(&page->cell, gain->activity);
        tw_table_add_row(&table,
                         (const char *[]){take_cell(page), tw_format_share(gain->share, 1).text,
                                          tw_waits_spell(page->results, gain->gain).text,
                                          tw_format_share(gain->gain, span).text});
    }
    if (results->knows_probe_cost)
        tw_table_add_row(&table,
                         (const char *[]){"  the probes' own cost", "100.0%",
                                          tw_waits_spell(page->results, results->probe_gain).text,
                                          tw_format_share(results->probe_gain, span).text});
    fputc('\n', page->file);
    return tw_table_finish(&table, page->file, page->error);
}

static bool write_efficiencies(struct page *page)
{
    const struct tw_efficiencies *all = &page->results->efficiencies;
    if (!all->exist || tw_waits_lack_calls(page->results))
        return true;
    struct tw_efficiency_row rows[TW_EFFICIENCY_ROWS];
    tw_efficiency_rows(all, rows);
    struct tw_table table = {.alignment = "lrl"};
    for (size_t i = 0; i < TW_COUNT(rows); i++) {
        tw_buffer_print(&page->cell, "%s%s%s", i > 0 ? "  " : "", rows[i].title,
                        i == 0 && page->results->unseen.count > 0 ? " (doubtful)" : "");
        tw_table_add_row(&table,
                         (const char *[]){take_cell(page), tw_format_share(rows[i].value, 1).text,
                                          rows[i].meaning});
    }
    fputc('\n', page->file);
    return tw_table_finish(&table, page->file, page->error);
}

bool tw_waits_write_text(const struct tw_wait_results *results, size_t top, FILE *file,
                         struct tw_error *error)
{
    if (results->active_locations == 0) {
        fputs("No location has an activity, and so none has a wait.\n", file);
        return true;
    }
    struct page page = {results, top, file, error, {0}};
    unsigned order[TW_PATTERNS];
    const size_t count = tw_waits_rank_patterns(results, order);
    tw_unseen_write_text(results, file);
    bool fine = write_patterns(&page, order, count);
    for (size_t i = 0; i < count && fine; i++)
        fine = explain(&page, order[i]);
    fine = fine && write_path(&page) && write_gains(&page) && write_efficiencies(&page);
    tw_put_wait_doubts(&page.cell, results);
    if (fine && page.cell.size > 0)
        fprintf(file, "\n%s", take_cell(&page));
    fine = fine && (!page.cell.failed || tw_fail_memory(error));
    tw_buffer_free(&page.cell);
    return fine;
}
