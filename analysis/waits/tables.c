/* The results as whole tables, for people or as CSV. */
#include "analysis/waits/output.h"

#include "base/table.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

struct sheet {
    const struct tw_wait_results *results;
    FILE *csv; /* or NULL */
    struct tw_table table;
    size_t cells;
};

static void put_text(struct sheet *sheet, const char *text)
{
    if (!sheet->csv) {
        tw_table_add(&sheet->table, text);
        return;
    }
    tw_text_write_csv(sheet->csv, text);
    fputc(++sheet->cells % strlen(sheet->table.alignment) == 0 ? '\n' : ',', sheet->csv);
}

static void put_time(struct sheet *sheet, tw_wide ticks)
{
    const struct tw_duration resolution = sheet->results->trace->description.resolution;
    put_text(sheet, sheet->csv ? tw_format_ns(ticks, resolution).text
                               : tw_format_duration(tw_ticks_ns(ticks, resolution)).text);
}

static void put_count(struct sheet *sheet, uint64_t count)
{
    put_text(sheet,
             sheet->csv ? tw_format_ns(count, TW_NANOSECOND).text : tw_format_count(count).text);
}

static void put_pattern(struct sheet *sheet, size_t pattern)
{
    put_text(sheet, sheet->csv ? tw_patterns[pattern].name : tw_patterns[pattern].title);
}

static void put_named(struct sheet *sheet, struct tw_named named)
{
    put_text(sheet, named.name ? named.name : "");
    put_text(sheet, named.source ? named.source->file : "");
    put_text(sheet, named.source ? tw_format_ns(named.source->line, TW_NANOSECOND).text : "");
}

static void put_patterns(struct sheet *sheet)
{
    for (size_t i = 0; i < TW_PATTERNS; i++) {
        const struct tw_wait_total *total = &sheet->results->patterns[i];
        put_pattern(sheet, i);
        put_time(sheet, total->time);
        put_time(sheet, total->lower);
        put_time(sheet, total->upper);
        if (sheet->results->knows_probe_cost)
            put_time(sheet, total->time - (tw_wide)round(total->without_probes));
        else
            put_text(sheet, "");
        put_count(sheet, total->count);
        put_count(sheet, total->undecided);
        put_time(sheet, total->longest);
    }
}

static void put_causes(struct sheet *sheet)
{
    for (size_t i = 0; i < TW_PATTERNS; i++) {
        for (size_t at = 0; at < sheet->results->patterns[i].causes.count; at++) {
            const struct tw_cause *cause = &sheet->results->patterns[i].causes.items[at];
            put_pattern(sheet, i);
            put_text(sheet, sheet->results->trace->catalog.locations.items[cause->location].name);
            put_named(sheet, cause->activity);
            put_time(sheet, cause->time);
        }
    }
}

static void put_calls(struct sheet *sheet)
{
    for (size_t i = 0; i < TW_PATTERNS; i++) {
        for (size_t at = 0; at < sheet->results->patterns[i].sites.count; at++) {
            const struct tw_site *site = &sheet->results->patterns[i].sites.items[at];
            put_pattern(sheet, i);
            put_text(sheet, site->call);
            put_named(sheet, site->caller);
            put_time(sheet, site->time);
        }
    }
}

static void put_locations(struct sheet *sheet)
{
    const struct tw_catalog *catalog = &sheet->results->trace->catalog;
    for (size_t i = 0; i < catalog->locations.count; i++) {
        const uint32_t location = sheet->results->order[i];
        const struct tw_location_times *times = &sheet->results->locations[location];
        if (!times->is_active)
            continue;
        put_text(sheet, catalog->locations.items[location].name);
        put_time(sheet, times->useful);
        put_time(sheet, tw_location_waiting(times));
        put_time(sheet, times->caused);
        put_time(sheet, times->critical);
    }
}

static const struct {
    const char *name;
    const char *alignment;
    const char *keys[8];
    const char *titles[8];
    void (*put)(struct sheet *sheet);
} tables[TW_WAIT_TABLES] = {
    {"pattern",
     "lrrrrrrr",
     {"name", "total_ns", "lower_ns", "upper_ns", "probe_ns", "count", "undecided", "max_ns"},
     {"Pattern", "Time", "At least", "At most", "Probes", "Waits", "Undecided", "Longest"},
     put_patterns},
    {"cause",
     "llllrr",
     {"pattern", "location", "activity", "file", "line", "total_ns"},
     {"Pattern", "Location", "Activity", "File", "Line", "Time"},
     put_causes},
    {"call",
     "llllrr",
     {"pattern", "call", "caller", "file", "line", "total_ns"},
     {"Pattern", "Call", "Caller", "File", "Line", "Time"},
     put_calls},
    {"location",
     "lrrrr",
     {"name", "useful_ns", "waiting_ns", "caused_ns", "critical_ns"},
     {"Location", "Useful", "Waiting", "Waiting caused", "On the critical path"},
     put_locations},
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
    struct sheet sheet = {results, as_csv ? file : NULL, {.alignment = tables[table].alignment}, 0};
    for (size_t i = 0; tables[table].alignment[i]; i++)
        put_text(&sheet, as_csv ? tables[table].keys[i] : tables[table].titles[i]);
    tables[table].put(&sheet);
    return tw_table_finish(&sheet.table, file, error);
}
