/* The statistics as JSON, as CSV and as a table. */
#include "analysis/statistics/stats.h"

#include "base/json.h"
#include "base/table.h"
#include "base/text.h"

#include <inttypes.h>
#include <math.h>

enum {
    FIELDS = 11,
    LARGE_COST_PERCENT = 10,
};

static const char *const field_keys[FIELDS] = {
    "count",   "inclusive_ns", "exclusive_ns", "mean_ns",        "min_ns",   "max_ns",
    "held_ns", "unfinished",   "stray_ends",   "touched_by_gap", "probe_ns",
};

static bool is_activity(const struct tw_activity *activity)
{
    return activity->seen || activity->stray_ends > 0;
}

/* Where the processor hid some of the cost, the estimate may be more than there is. */
static double probe_ns(const struct tw_activity *activity, struct tw_duration resolution)
{
    return tw_activity_probe_ns(activity, TW_FIGURE_EXCLUSIVE, resolution);
}

/* Spells the figures for programs; one that does not exist is the text none. */
static void spell_fields(const struct tw_activity *activity, struct tw_duration resolution,
                         const char *none, struct tw_label *fields)
{
    const size_t room = sizeof fields->text;
    snprintf(fields[0].text, room, "%" PRIu64, activity->count);
    fields[1] = tw_format_ns(activity->inclusive, resolution);
    fields[2] = tw_format_ns(activity->exclusive, resolution);
    for (size_t i = 3; i <= 5; i++)
        snprintf(fields[i].text, room, "%s", none);
    if (activity->whole_count > 0) {
        snprintf(fields[3].text, room, "%.3f",
                 tw_ticks_ns(activity->whole, resolution) / (double)activity->whole_count);
        fields[4] = tw_format_ns(activity->shortest, resolution);
        fields[5] = tw_format_ns(activity->longest, resolution);
    }
    fields[6] = tw_format_ns(activity->held, resolution);
    snprintf(fields[7].text, room, "%" PRIu64, activity->unfinished);
    snprintf(fields[8].text, room, "%" PRIu64, activity->stray_ends);
    snprintf(fields[9].text, room, "%s", activity->near_gap ? "true" : "false");
    snprintf(fields[10].text, room, "%.0f", floor(probe_ns(activity, resolution)));
}

void tw_stats_write_json(const struct tw_stats *stats, const struct tw_trace *trace, FILE *file)
{
    struct tw_json json = {.file = file};
    tw_json_open(&json, NULL, '{');
    tw_json_bool(&json, "complete", tw_trace_totals(trace).complete);
    tw_json_open(&json, "activities", '[');
    for (size_t i = 0; i < stats->activities.count; i++) {
        const struct tw_activity *activity = &stats->activities.items[i];
        if (!is_activity(activity))
            continue;
        struct tw_label fields[FIELDS];
        spell_fields(activity, trace->description.resolution, "null", fields);
        tw_json_open(&json, NULL, '{');
        tw_json_text(&json, "name", activity->name);
        for (size_t field = 0; field < FIELDS; field++)
            tw_json_literal(&json, field_keys[field], fields[field].text);
        (activity->library ? tw_json_text : tw_json_literal)(
            &json, "library", activity->library ? activity->library : "null");
        tw_json_close(&json, '}');
    }
    tw_json_close(&json, ']');
    tw_json_open(&json, "marks", '[');
    for (size_t i = 0; i < stats->activities.count; i++) {
        const struct tw_activity *activity = &stats->activities.items[i];
        if (activity->marks == 0)
            continue;
        tw_json_open(&json, NULL, '{');
        tw_json_text(&json, "name", activity->name);
        tw_json_count(&json, "count", activity->marks);
        tw_json_bool(&json, "touched_by_gap", activity->near_gap);
        tw_json_close(&json, '}');
    }
    tw_json_close(&json, ']');
    tw_counters_write_json(&stats->counters, &json);
    tw_files_write_json(&stats->files, &trace->catalog, &json);
    tw_json_close(&json, '}');
}

void tw_stats_write_csv(const struct tw_stats *stats, const struct tw_trace *trace, FILE *file)
{
    fputs("name", file);
    for (size_t field = 0; field < FIELDS; field++)
        fprintf(file, ",%s", field_keys[field]);
    fputc('\n', file);
    for (size_t i = 0; i < stats->activities.count; i++) {
        const struct tw_activity *activity = &stats->activities.items[i];
        if (!is_activity(activity))
            continue;
        struct tw_label fields[FIELDS];
        spell_fields(activity, trace->description.resolution, "", fields);
        tw_text_write_csv(file, activity->name);
        for (size_t field = 0; field < FIELDS; field++)
            fprintf(file, ",%s", fields[field].text);
        fputc('\n', file);
    }
}

enum note {
    NOTE_GAP,
    NOTE_UNFINISHED,
    NOTE_STRAY,
    NOTE_HELD,
    NOTE_PROBE,
    NOTES,
};

static const char *const explanations[NOTES] = {
    "gap: it ran on a location that lost events, so its count and times are lower bounds.",
    "unfinished: it was open when its location ended, and was closed there.",
    "stray: an end came with no begin of that name, and was ignored.",
    "held: that share of its exclusive time was spent waiting for the probe (--overflow wait).",
    ("probe: warning: about that share of its exclusive time is the cost of events;\n"
     "'tickwire points TRACE' proposes what to leave out."),
};

static void add_notes(struct tw_table *table, const struct tw_activity *activity,
                      struct tw_duration resolution, bool *used)
{
    const double probe_percent = 100 * probe_ns(activity, resolution) /
                                 tw_ticks_ns(TW_MAX(activity->exclusive, 1), resolution);
    const bool applies[NOTES] = {activity->near_gap, activity->unfinished > 0,
                                 activity->stray_ends > 0,
                                 activity->held > 0 && 100 * activity->held >= activity->exclusive,
                                 probe_percent >= LARGE_COST_PERCENT};
    struct tw_buffer notes = {0};
    if (applies[NOTE_GAP])
        tw_buffer_print(&notes, ", gap");
    if (applies[NOTE_UNFINISHED])
        tw_buffer_print(&notes, ", %s unfinished", tw_format_count(activity->unfinished).text);
    if (applies[NOTE_STRAY])
        tw_buffer_print(&notes, ", %s stray", tw_format_count(activity->stray_ends).text);
    if (applies[NOTE_HELD])
        tw_buffer_print(&notes, ", %.0f%% held",
                        100 * (double)activity->held / (double)TW_MAX(activity->exclusive, 1));
    if (applies[NOTE_PROBE])
        tw_buffer_print(&notes, ", %.0f%% probe", probe_percent);
    tw_table_add(table, notes.size > 0 ? (const char *)notes.bytes + 2 : "");
    tw_buffer_free(&notes);
    for (size_t note = 0; note < NOTES; note++)
        used[note] |= applies[note];
}

static void add_row(struct tw_table *table, const struct tw_activity *activity,
                    struct tw_duration resolution, tw_wide all_exclusive)
{
    const bool has_whole = activity->whole_count > 0;
    const double times_ns[] = {
        tw_ticks_ns(activity->whole, resolution) / (double)TW_MAX(activity->whole_count, 1),
        tw_ticks_ns(activity->shortest, resolution),
        tw_ticks_ns(activity->longest, resolution),
    };
    char share[16];
    snprintf(share, sizeof share, "%.1f%%",
             100 * (double)activity->exclusive / (double)TW_MAX(all_exclusive, 1));
    tw_table_add(table, activity->name);
    tw_table_add(table, tw_format_count(activity->count).text);
    tw_table_add(table, tw_format_duration(tw_ticks_ns(activity->inclusive, resolution)).text);
    tw_table_add(table, tw_format_duration(tw_ticks_ns(activity->exclusive, resolution)).text);
    tw_table_add(table, share);
    for (size_t i = 0; i < TW_COUNT(times_ns); i++)
        tw_table_add(table, has_whole ? tw_format_duration(times_ns[i]).text : "-");
}

static bool write_marks(const struct tw_stats *stats, FILE *file, struct tw_error *error)
{
    struct tw_table table = {.alignment = "lrl"};
    for (size_t i = 0; i < stats->activities.count; i++) {
        const struct tw_activity *activity = &stats->activities.items[i];
        if (activity->marks == 0)
            continue;
        if (table.cell_count == 0) {
            tw_table_add(&table, "Mark");
            tw_table_add(&table, "Count");
            tw_table_add(&table, "");
            fputc('\n', file);
        }
        tw_table_add(&table, activity->name);
        tw_table_add(&table, tw_format_count(activity->marks).text);
        tw_table_add(&table, activity->near_gap ? "or more: its location lost events" : "");
    }
    return tw_table_finish(&table, file, error);
}

bool tw_stats_write_table(const struct tw_stats *stats, const struct tw_trace *trace, FILE *file,
                          struct tw_error *error)
{
    static const char *const headings[] = {"Activity", "Count", "Inclusive", "Exclusive", "Share",
                                           "Mean",     "Min",   "Max",       ""};
    struct tw_table table = {.alignment = "lrrrrrrrl"};
    for (size_t i = 0; i < TW_COUNT(headings); i++)
        tw_table_add(&table, headings[i]);
    tw_wide all_exclusive = 0;
    for (size_t i = 0; i < stats->activities.count; i++)
        all_exclusive += stats->activities.items[i].exclusive;
    bool used[NOTES] = {0};
    for (size_t i = 0; i < stats->activities.count; i++) {
        const struct tw_activity *activity = &stats->activities.items[i];
        if (is_activity(activity)) {
            add_row(&table, activity, trace->description.resolution, all_exclusive);
            add_notes(&table, activity, trace->description.resolution, used);
        }
    }
    if (!tw_table_finish(&table, file, error))
        return false;
    const char *space = "\n";
    for (size_t note = 0; note < NOTES; note++) {
        if (used[note]) {
            fprintf(file, "%s%s\n", space, explanations[note]);
            space = "";
        }
    }
    if (tw_catalog_property(&trace->catalog, "switched"))
        fputs(
            "\nPoints were switched during the run, so some figures are of a part of it; see "
            "'tickwire info'.\n",
            file);
    return write_marks(stats, file, error) &&
           tw_counters_write_tables(&stats->counters, file, error) &&
           tw_files_write_table(&stats->files, &trace->catalog, file, error);
}
