/* The results as whole tables, for people or as CSV. */
#include "analysis/waits/output.h"

#include "analysis/statistics/sheet.h"

#include <math.h>
#include <string.h>

struct listing {
    const struct tw_wait_results *results;
    struct tw_sheet sheet;
};

static void put_time(struct listing *listing, const char *key, const char *heading, tw_wide ticks)
{
    tw_sheet_ticks(&listing->sheet, key, heading, ticks,
                   listing->results->trace->description.resolution);
}

static void open_row(struct tw_sheet *sheet, const char *key, size_t pattern)
{
    tw_sheet_open_row(sheet);
    tw_sheet_text(sheet, key, NULL, tw_patterns[pattern].name);
    tw_sheet_text(sheet, NULL, "Pattern", tw_patterns[pattern].title);
}

static void put_named(struct tw_sheet *sheet, const char *key, const char *heading,
                      struct tw_named named)
{
    const struct tw_label line =
        named.source ? tw_format_ns(named.source->line, TW_NANOSECOND) : (struct tw_label){""};
    tw_sheet_text(sheet, key, heading, named.name ? named.name : "");
    tw_sheet_text(sheet, "file", "File", named.source ? named.source->file : "");
    tw_sheet_literal(sheet, "line", "Line", line.text, line.text);
}

static void put_pattern(struct listing *listing, size_t pattern)
{
    const struct tw_wait_total *total = &listing->results->patterns[pattern];
    open_row(&listing->sheet, "name", pattern);
    put_time(listing, "total_ns", "Time", total->time);
    put_time(listing, "lower_ns", "At least", total->lower);
    put_time(listing, "upper_ns", "At most", total->upper);
    if (listing->results->knows_probe_cost)
        put_time(listing, "probe_ns", "Probes",
                 total->time - (tw_wide)round(total->without_probes));
    else
        tw_sheet_literal(&listing->sheet, "probe_ns", "Probes", "", "");
    tw_sheet_count(&listing->sheet, "count", "Waits", total->count);
    tw_sheet_count(&listing->sheet, "undecided", "Undecided", total->undecided);
    put_time(listing, "max_ns", "Longest", total->longest);
    tw_sheet_close_row(&listing->sheet);
}

static void put_patterns(struct listing *listing)
{
    put_pattern(listing, 0);
    for (size_t i = 0; i < TW_PATTERNS; i++)
        put_pattern(listing, i);
}

static void put_cause(struct listing *listing, size_t pattern, const char *location,
                      const struct tw_cause *cause)
{
    open_row(&listing->sheet, "pattern", pattern);
    tw_sheet_text(&listing->sheet, "location", "Location", location);
    put_named(&listing->sheet, "activity", "Activity", cause->activity);
    put_time(listing, "total_ns", "Time", cause->time);
    tw_sheet_close_row(&listing->sheet);
}

static void put_causes(struct listing *listing)
{
    const struct tw_wait_results *results = listing->results;
    put_cause(listing, 0, "", &(struct tw_cause){0});
    for (size_t i = 0; i < TW_PATTERNS; i++) {
        for (size_t at = 0; at < results->patterns[i].causes.count; at++) {
            const struct tw_cause *cause = &results->patterns[i].causes.items[at];
            put_cause(listing, i, results->trace->catalog.locations.items[cause->location].name,
                      cause);
        }
    }
}

static void put_call(struct listing *listing, size_t pattern, const struct tw_site *site)
{
    open_row(&listing->sheet, "pattern", pattern);
    tw_sheet_text(&listing->sheet, "call", "Call", site->call);
    put_named(&listing->sheet, "caller", "Caller", site->caller);
    put_time(listing, "total_ns", "Time", site->time);
    tw_sheet_close_row(&listing->sheet);
}

static void put_calls(struct listing *listing)
{
    put_call(listing, 0, &(struct tw_site){0});
    for (size_t i = 0; i < TW_PATTERNS; i++) {
        for (size_t at = 0; at < listing->results->patterns[i].sites.count; at++)
            put_call(listing, i, &listing->results->patterns[i].sites.items[at]);
    }
}

static void put_location(struct listing *listing, const char *name,
                         const struct tw_location_times *times)
{
    tw_sheet_open_row(&listing->sheet);
    tw_sheet_text(&listing->sheet, "name", "Location", name);
    put_time(listing, "useful_ns", "Useful", times->useful);
    put_time(listing, "waiting_ns", "Waiting", tw_location_waiting(times));
    put_time(listing, "caused_ns", "Waiting caused", times->caused);
    put_time(listing, "critical_ns", "On the critical path", times->critical);
    tw_sheet_close_row(&listing->sheet);
}

static void put_locations(struct listing *listing)
{
    const struct tw_wait_results *results = listing->results;
    const struct tw_catalog *catalog = &results->trace->catalog;
    put_location(listing, "", &(struct tw_location_times){0});
    for (size_t i = 0; i < catalog->locations.count; i++) {
        const uint32_t location = results->order[i];
        if (results->locations[location].is_active)
            put_location(listing, catalog->locations.items[location].name,
                         &results->locations[location]);
    }
}

/* The first row that each puts only gives the sheet its headings. */
static const struct {
    const char *name;
    void (*put)(struct listing *listing);
} tables[TW_WAIT_TABLES] = {
    {"pattern", put_patterns},
    {"cause", put_causes},
    {"call", put_calls},
    {"location", put_locations},
};

bool tw_wait_table_parse(const char *name, enum tw_wait_table *table, struct tw_error *error)
{
    for (*table = 0; *table < TW_WAIT_TABLES; ++*table) {
        if (strcmp(name, tables[*table].name) == 0)
            return true;
    }
    return tw_fail(error, "'%s' is none of pattern, cause, call and location", name);
}

bool tw_waits_write_table(const struct tw_wait_results *results, enum tw_wait_table table,
                          bool as_csv, FILE *file, struct tw_error *error)
{
    struct listing listing = {results, {.form = tw_sheet_form_of(as_csv, false), .file = file}};
    tw_sheet_start(&listing.sheet);
    tw_sheet_open_list(&listing.sheet, NULL);
    tables[table].put(&listing);
    tw_sheet_close_list(&listing.sheet);
    return tw_sheet_finish(&listing.sheet, error);
}
