/* A measure as JSON, as CSV and as a table. */
#include "analysis/statistics/measure.h"

#include <math.h>

enum note {
    NOTE_GAP,
    NOTE_CUT,
    NOTE_UNFINISHED,
    NOTE_CLOCKS,
    NOTE_UNCERTAIN,
    NOTES,
};

static const char *const explanations[NOTES] = {
    "gap: a location lost events. The figures lack them, and a level may be off from there on.",
    "cut: so many times are left out, since a gap lies in them.",
    "unfinished: so many never came to an end, and are left out.",
    "±: a time from one location to another may be off by that much, by the clock error.",
    "uncertain: so many pairs of events are too close for the clocks to tell their order.",
};

static const char *const kind_names[TW_MEASURE_KINDS] = {"frequency", "distance", "duration",
                                                         "level", "value"};

struct writer {
    struct tw_listing listing;
    const struct tw_event_measure *measure;
    struct tw_duration resolution;
    bool used[NOTES];
};

static void write_doubts(struct writer *writer, const struct tw_measured *measured)
{
    struct tw_sheet *sheet = &writer->listing.sheet;
    const enum tw_measure_kind kind = writer->measure->settings.kind;
    tw_sheet_flag(sheet, "touched_by_gap", measured->near_gap);
    if (writer->listing.is_of_times)
        tw_sheet_count(sheet, "cut", NULL, measured->cut);
    if (kind == TW_MEASURE_DURATION)
        tw_sheet_count(sheet, "unfinished", NULL, measured->unfinished);
    if (writer->listing.is_of_times || kind == TW_MEASURE_LEVEL) {
        tw_sheet_ticks(sheet, "clock_error_ns", NULL, measured->clock_error, writer->resolution);
        tw_sheet_count(sheet, "uncertain", NULL, measured->uncertain);
    }
    const bool applies[NOTES] = {measured->near_gap, measured->cut > 0, measured->unfinished > 0,
                                 measured->clock_error > 0, measured->uncertain > 0};
    struct tw_buffer notes = {0};
    if (applies[NOTE_GAP])
        tw_buffer_print(&notes, ", gap");
    if (applies[NOTE_CUT])
        tw_buffer_print(&notes, ", %s cut", tw_format_count(measured->cut).text);
    if (applies[NOTE_UNFINISHED])
        tw_buffer_print(&notes, ", %s unfinished", tw_format_count(measured->unfinished).text);
    if (applies[NOTE_CLOCKS])
        tw_buffer_print(
            &notes, ", ± %s",
            tw_format_duration(tw_ticks_ns(measured->clock_error, writer->resolution)).text);
    if (applies[NOTE_UNCERTAIN])
        tw_buffer_print(&notes, ", %s uncertain", tw_format_count(measured->uncertain).text);
    tw_sheet_remarks(sheet, &notes);
    for (size_t note = 0; note < NOTES; note++)
        writer->used[note] |= applies[note];
}

static void draw_stays(struct writer *writer, uint32_t group, const struct tw_measured *measured)
{
    struct tw_text_bar bars[TW_BARS_MAX];
    const size_t width = (measured->stay_count + TW_BARS_MAX - 1) / TW_BARS_MAX;
    size_t count = 0;
    for (size_t first = 0; first < measured->stay_count; first += width) {
        const size_t end = TW_MIN(first + width, measured->stay_count);
        double ns = 0;
        for (size_t i = first; i < end; i++)
            ns += tw_ticks_ns(measured->stays[i].time, writer->resolution);
        bars[count++] = (struct tw_text_bar){tw_format_number(measured->stays[first].level),
                                             tw_format_number(measured->stays[end - 1].level),
                                             tw_format_duration(ns), ns};
    }
    tw_list_bars(&writer->listing, group, bars, count);
}

static void list_stay(struct writer *writer, uint32_t group, const struct tw_stay *stay)
{
    struct tw_sheet *sheet = &writer->listing.sheet;
    tw_sheet_open_row(sheet);
    if (sheet->form == TW_SHEET_CSV)
        tw_list_keys(&writer->listing, group);
    tw_sheet_number(sheet, "level", NULL, stay->level);
    tw_sheet_ticks(sheet, "time_ns", NULL, stay->time, writer->resolution);
    tw_sheet_close_row(sheet);
}

/* As tw_list_histogram. */
static void write_histogram(struct writer *writer, uint32_t group,
                            const struct tw_measured *measured)
{
    struct tw_sheet *sheet = &writer->listing.sheet;
    if (writer->measure->settings.kind != TW_MEASURE_LEVEL) {
        tw_list_histogram(&writer->listing, group, &measured->values);
        return;
    }
    if (sheet->form == TW_SHEET_TABLE) {
        draw_stays(writer, group, measured);
        return;
    }
    if (sheet->form == TW_SHEET_JSON)
        tw_json_open(&sheet->json, "histogram", '[');
    if (sheet->is_heading)
        list_stay(writer, group, &(struct tw_stay){0});
    for (size_t i = 0; i < measured->stay_count; i++)
        list_stay(writer, group, &measured->stays[i]);
    if (sheet->form == TW_SHEET_JSON)
        tw_json_close(&sheet->json, ']');
}

static double percentile_of(const void *measured, double percent)
{
    return tw_measure_percentile(measured, percent);
}

static void write_totals(struct writer *writer, const struct tw_measured *measured)
{
    const struct tw_event_measure *measure = writer->measure;
    struct tw_sheet *sheet = &writer->listing.sheet;
    const double span_ns = tw_ticks_ns(measure->span.to - measure->span.from, writer->resolution);
    tw_sheet_count(sheet, "count", "Count",
                   writer->listing.is_of_times ? measured->values.count : measured->events);
    if (measure->settings.kind == TW_MEASURE_FREQUENCY)
        tw_sheet_number(sheet, "per_second", "Per second",
                        span_ns > 0 ? 1e9 * (double)measured->events / span_ns : NAN);
    else if (measure->settings.kind == TW_MEASURE_LEVEL)
        tw_sheet_ticks(sheet, "time_ns", "Time", measured->time, writer->resolution);
    else
        tw_list_value(&writer->listing, "sum", "Sum", tw_spread_sum(&measured->values));
}

static void write_row(struct writer *writer, uint32_t group, const struct tw_measured *measured)
{
    struct tw_listing *listing = &writer->listing;
    tw_sheet_open_row(&listing->sheet);
    tw_list_keys(listing, group);
    write_totals(writer, measured);
    tw_list_value(listing, "mean", "Mean", tw_measure_figure(measured, TW_FIGURE_MEAN));
    tw_list_value(listing, "deviation", "Deviation",
                  tw_measure_figure(measured, TW_FIGURE_DEVIATION));
    tw_list_value(listing, "min", "Min", tw_measure_figure(measured, TW_FIGURE_MIN));
    tw_list_percentiles(listing, measured, percentile_of);
    tw_list_value(listing, "max", "Max", tw_measure_figure(measured, TW_FIGURE_MAX));
    write_doubts(writer, measured);
    if (listing->settings->has_histograms && tw_sheet_is_in_object(&listing->sheet))
        write_histogram(writer, group, measured);
    tw_sheet_close_row(&listing->sheet);
}

static void write_rows(struct writer *writer, size_t count,
                       void (*write)(struct writer *, uint32_t, const struct tw_measured *))
{
    const struct tw_event_measure *measure = writer->measure;
    if (writer->listing.sheet.is_heading)
        write(writer, TW_NONE, &(struct tw_measured){0});
    for (size_t i = 0; i < count; i++)
        write(writer, measure->order.items[i],
              tw_groups_row(&measure->groups, measure->order.items[i]));
}

static void write_settings(struct writer *writer)
{
    const struct tw_event_measure *measure = writer->measure;
    struct tw_json *json = &writer->listing.sheet.json;
    tw_json_text(json, "measure", kind_names[measure->settings.kind]);
    tw_json_bool(json, "across", measure->spill);
    if (measure->settings.kind != TW_MEASURE_FREQUENCY)
        return;
    tw_json_ns(json, "duration_ns", measure->span.to - measure->span.from, writer->resolution);
    tw_json_ns(json, "interval_ns", measure->interval, writer->resolution);
}

static void write_remarks(struct writer *writer, size_t count)
{
    const struct tw_event_measure *measure = writer->measure;
    FILE *file = writer->listing.sheet.file;
    tw_list_rest(&writer->listing, measure->order.count);
    if (count == 0)
        fputs("\nNo event matches; 'tickwire dump TRACE' shows what there is.\n", file);
    else if (measure->settings.kind == TW_MEASURE_FREQUENCY)
        fprintf(file, "\nFrom Mean on, the figures are events in %s.\n",
                tw_format_duration(tw_ticks_ns(measure->interval, writer->resolution)).text);
    else if (measure->settings.kind == TW_MEASURE_LEVEL && tw_trace_is_excerpt(measure->trace))
        fputs(
            "\nThe level starts at zero where the selection does, so all figures lack what it was "
            "before.\n",
            file);
    tw_sheet_explain(&writer->listing.sheet, explanations, writer->used, NOTES);
    if (writer->listing.settings->has_histograms)
        write_rows(writer, count, write_histogram);
}

bool tw_measure_write(const struct tw_event_measure *measure,
                      const struct tw_listing_settings *settings, FILE *file,
                      struct tw_error *error)
{
    const enum tw_measure_kind kind = measure->settings.kind;
    struct writer writer = {
        .listing = {.settings = settings,
                    .trace = measure->trace,
                    .grouping = &measure->settings.grouping,
                    .groups = &measure->groups,
                    .is_of_times = kind == TW_MEASURE_DISTANCE || kind == TW_MEASURE_DURATION},
        .measure = measure,
        .resolution = measure->trace->description.resolution,
    };
    struct tw_sheet *sheet = &writer.listing.sheet;
    const size_t count =
        TW_MIN(measure->order.count, settings->limit > 0 ? settings->limit : SIZE_MAX);
    tw_listing_start(&writer.listing, file);
    if (sheet->form == TW_SHEET_JSON)
        write_settings(&writer);
    tw_sheet_open_list(sheet, "groups");
    write_rows(&writer, count,
               settings->has_histograms && sheet->form == TW_SHEET_CSV ? write_histogram
                                                                       : write_row);
    tw_sheet_close_list(sheet);
    if (sheet->form == TW_SHEET_TABLE)
        write_remarks(&writer, count);
    return tw_sheet_finish(sheet, error);
}
