#include "analysis/charts/gantt.h"

#include "analysis/charts/axis.h"
#include "analysis/charts/legend.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

_Static_assert((int)TW_GANTT_DEPTH_MAX <= (int)TW_LANES_MAX, "every level has a lane");

static const double margin = 14;
static const double title_height = 24;
static const double footer_line = 12;
static const double hairline = 0.4;

static const struct tw_text_style title_style = {.size = 12, .bold = true, .colour = 0x222222};
static const struct tw_text_style row_style = {
    .size = 10, .colour = 0x222222, .align = TW_ALIGN_RIGHT};
static const struct tw_text_style bar_style = {.size = 8.5, .align = TW_ALIGN_CENTRE};
static const struct tw_text_style footer_style = {.size = 8.5, .colour = 0x666666};

struct chart {
    const struct tw_trace *trace;
    struct tw_canvas *canvas;
    cairo_t *cairo;
    struct tw_timeline timeline;
    struct tw_legend legend;
    cairo_rectangle_t plot;
    double lane_height;
    double row_gap;
};

static const char *row_name(const struct chart *chart, size_t row)
{
    return chart->trace->catalog.locations.items[chart->timeline.rows.items[row].location].name;
}

/* Only the longest few names need measuring. */
static double measure_row_names(struct chart *chart, double most)
{
    const struct tw_catalog *catalog = &chart->trace->catalog;
    size_t longest = 0;
    for (size_t i = 0; i < catalog->locations.count; i++)
        longest = TW_MAX(longest, strlen(catalog->locations.items[i].name));
    double width = 0;
    size_t measured = 0;
    for (size_t i = 0; i < catalog->locations.count && measured < 200; i++) {
        const char *name = catalog->locations.items[i].name;
        if (catalog->locations.count <= 200 || strlen(name) == longest) {
            width = fmax(width, tw_canvas_text_width(chart->canvas, name, row_style));
            measured++;
        }
    }
    return ceil(fmin(width, most));
}

static unsigned suitable_depth(size_t locations)
{
    static const struct {
        size_t locations;
        unsigned depth;
    } steps[] = {{1, 12}, {2, 8}, {4, 5}, {12, 3}};
    for (size_t i = 0; i < TW_COUNT(steps); i++) {
        if (locations <= steps[i].locations)
            return steps[i].depth;
    }
    return 1;
}

/* Many rows shrink together, so that the chart stays a page. */
static void size_rows(struct chart *chart, double plot_height_max)
{
    double lanes = 0;
    const double rows = (double)chart->timeline.rows.count;
    for (size_t i = 0; i < chart->timeline.rows.count; i++)
        lanes += chart->timeline.rows.items[i].lanes;
    chart->lane_height = lanes <= 16 ? 22 : 16;
    chart->row_gap = 8;
    if (lanes * chart->lane_height + rows * chart->row_gap > plot_height_max)
        chart->row_gap = 3;
    const double natural = lanes * chart->lane_height + (rows + 1) * chart->row_gap;
    const double scale = fmin(plot_height_max / natural, 1);
    chart->lane_height *= scale;
    chart->row_gap *= scale;
    chart->plot.height = fmax(natural * scale, 30);
}

static double row_height(const struct chart *chart, const struct tw_row *row)
{
    return row->lanes * chart->lane_height;
}

static cairo_rectangle_t area_of(const struct chart *chart, const struct tw_row *row, double top,
                                 const struct tw_bar *bar)
{
    const double scale = chart->plot.width / chart->timeline.columns;
    cairo_rectangle_t area = {
        .x = chart->plot.x + bar->left * scale,
        .y = top + bar->lane * chart->lane_height,
        .width = fmax((bar->right - bar->left) * scale, hairline),
        .height = chart->lane_height - (row->lanes > 1 ? chart->lane_height / 16 : 0),
    };
    if (bar->lane == TW_LANE_HOLDS) {
        area.y = top + row_height(chart, row);
        area.height = chart->row_gap * 3 / 8;
    } else if (bar->paint == TW_PAINT_GAP && !bar->is_sum) {
        area.height = row_height(chart, row);
    }
    area.y += area.height * bar->top / TW_BAR_STEPS;
    area.height *= (double)(bar->bottom - bar->top) / TW_BAR_STEPS;
    return area;
}

/* One path for each colour keeps files small, and leaves no seams between its bars. */
static void fill_bars(struct chart *chart, const struct tw_row *row, double top, bool sums)
{
    for (size_t entry = 0; entry < chart->legend.count; entry++) {
        for (size_t i = row->first_bar; i < row->end_bar; i++) {
            const struct tw_bar *bar = &chart->timeline.bars.items[i];
            if (bar->is_sum != sums || bar->lane == TW_LANE_MARKS ||
                tw_legend_find(&chart->legend, bar->paint) != entry)
                continue;
            const cairo_rectangle_t area = area_of(chart, row, top, bar);
            /* A sliver of white parts neighbours of one colour. */
            const double parting = !bar->is_sum && area.width > 3 ? hairline : 0;
            cairo_rectangle(chart->cairo, area.x, area.y, area.width - parting, area.height);
        }
        tw_canvas_set_colour(chart->canvas, chart->legend.entries[entry].colour);
        cairo_fill(chart->cairo);
    }
}

static uint32_t colour_of(const struct chart *chart, const struct tw_bar *bar)
{
    return chart->legend.entries[tw_legend_find(&chart->legend, bar->paint)].colour;
}

static void label_bar(struct chart *chart, const struct tw_bar *bar, cairo_rectangle_t area)
{
    const char *name = tw_catalog_name(&chart->trace->catalog, bar->paint - TW_PAINT_NAMES);
    struct tw_text_style style = bar_style;
    style.colour = tw_ink_on(colour_of(chart, bar));
    style.width_max = area.width - 3;
    if (area.height < style.size + 2 || area.width < 10 ||
        (area.width < 90 && tw_canvas_text_width(chart->canvas, name, bar_style) > style.width_max))
        return;
    tw_canvas_text(chart->canvas, area.x + area.width / 2, area.y + area.height / 2, name, style);
}

static void draw_row(struct chart *chart, const struct tw_row *row, double top)
{
    fill_bars(chart, row, top, false);
    for (size_t i = row->first_bar; i < row->end_bar; i++) {
        const struct tw_bar *bar = &chart->timeline.bars.items[i];
        if (!bar->is_sum && bar->paint == TW_PAINT_GAP)
            tw_draw_hatching(chart->canvas, chart->cairo, area_of(chart, row, top, bar));
    }
    fill_bars(chart, row, top, true);
    for (size_t i = row->first_bar; i < row->end_bar; i++) {
        const struct tw_bar *bar = &chart->timeline.bars.items[i];
        if (bar->lane == TW_LANE_MARKS)
            tw_draw_mark(chart->canvas, chart->cairo, area_of(chart, row, top, bar).x, top,
                         colour_of(chart, bar));
        else if (!bar->is_sum && bar->paint >= TW_PAINT_NAMES)
            label_bar(chart, bar, area_of(chart, row, top, bar));
    }
}

static void draw_rows(struct chart *chart)
{
    struct tw_text_style style = row_style;
    style.width_max = chart->plot.x - margin - 6;
    double top = chart->plot.y + chart->row_gap;
    double free_from = 0; /* a name that would touch the one before is left out */
    for (size_t i = 0; i < chart->timeline.rows.count; i++) {
        const struct tw_row *row = &chart->timeline.rows.items[i];
        const double middle = top + chart->lane_height / 2;
        draw_row(chart, row, top);
        if (middle >= free_from) {
            tw_canvas_text(chart->canvas, chart->plot.x - 6, middle, row_name(chart, i), style);
            free_from = middle + style.size + 2;
        }
        top += row_height(chart, row) + chart->row_gap;
    }
}

static void write_footer(const struct tw_trace *trace, struct tw_buffer *out)
{
    const struct tw_totals totals = tw_trace_totals(trace);
    tw_buffer_print(out, "%s on %s", tw_format_plural(totals.events, "event").text,
                    tw_format_plural(trace->catalog.locations.count, "location").text);
    if (totals.clock_error > 0)
        tw_buffer_print(
            out, "; clock error at most %s",
            tw_format_duration(tw_ticks_ns(totals.clock_error, trace->description.resolution))
                .text);
    if (totals.gaps > 0)
        tw_buffer_print(out, "; %s lost in %s", tw_format_count(totals.lost).text,
                        tw_format_plural(totals.gaps, "gap").text);
    else
        tw_buffer_print(out, totals.complete ? "; none lost" : "; the trace is not complete");
    const char *status = tw_catalog_property(&trace->catalog, "exit_status");
    if (status && strcmp(status, "0") != 0)
        tw_buffer_print(out, "; exit status %s", status);
}

/* Its clauses go on one line if they fit, and else on one each. Returns the height. */
static double place_footer(struct chart *chart, const char *footer, double left, double top,
                           double width)
{
    const bool fits = tw_canvas_text_width(chart->canvas, footer, footer_style) <= width;
    double height = 0;
    for (; *footer; footer += strspn(footer, "; ")) {
        const size_t length = fits ? strlen(footer) : strcspn(footer, ";");
        char line[256];
        snprintf(line, sizeof line, "%.*s", (int)length, footer);
        height += footer_line;
        if (chart->cairo)
            tw_canvas_text(chart->canvas, left, top + height - footer_line / 3, line, footer_style);
        footer += length;
    }
    return height;
}

static void write_summary(const struct chart *chart, struct tw_buffer *out)
{
    tw_buffer_print(out, ". Gantt chart. Locations");
    for (size_t i = 0; i < TW_MIN(chart->timeline.rows.count, 100); i++)
        tw_buffer_print(out, "%s %s", i == 0 ? ":" : ",", row_name(chart, i));
    tw_buffer_print(out, ". Key");
    for (size_t i = 0; i < chart->legend.count; i++)
        tw_buffer_print(out, "%s %s", i == 0 ? ":" : ",", chart->legend.entries[i].label);
    tw_buffer_print(out, ".");
}

static bool draw_page(struct chart *chart, const char *title,
                      const struct tw_gantt_settings *settings, struct tw_error *error)
{
    const double width = settings->width;
    /* On a narrow page, the lines of text need the room under the locations' names too. */
    const double left = width < 500 ? margin : chart->plot.x;
    const double text_width = width - margin - left;
    const struct tw_trace *trace = chart->trace;
    const struct tw_window window = chart->timeline.window;
    size_rows(chart, settings->height);
    chart->plot.y = margin + (*title ? title_height : 0);
    const double legend_top = chart->plot.y + chart->plot.height + TW_AXIS_HEIGHT + 2;
    const double footer_top =
        legend_top + tw_legend_lay_out(&chart->legend, chart->canvas, text_width);
    struct tw_buffer words = {0};
    write_footer(trace, &words);
    const char *footer = words.failed || settings->no_footer ? "" : (const char *)words.bytes;
    const double bottom = footer_top + place_footer(chart, footer, left, footer_top, text_width);
    chart->cairo = tw_canvas_begin(chart->canvas, width, ceil(bottom + margin * 2 / 3));

    struct tw_text_style style = title_style;
    style.width_max = text_width;
    tw_canvas_text(chart->canvas, left, margin + title_height / 3, title, style);
    tw_axis_draw(chart->canvas, chart->cairo, chart->plot, margin,
                 tw_ticks_ns(window.from - trace->first_time, trace->description.resolution),
                 tw_ticks_ns(window.to - trace->first_time, trace->description.resolution));
    draw_rows(chart);
    tw_legend_draw(&chart->legend, chart->canvas, chart->cairo, left, legend_top);

    place_footer(chart, footer, left, footer_top, text_width);
    write_summary(chart, &words);
    const bool saved = words.failed
                           ? tw_fail_memory(error)
                           : tw_canvas_save(chart->canvas, title, (const char *)words.bytes, error);
    tw_buffer_free(&words);
    return saved;
}

static const char *choose_title(const struct tw_trace *trace,
                                const struct tw_gantt_settings *settings)
{
    const char *command = tw_catalog_property(&trace->catalog, "command");
    if (settings->title || settings->file.has_title)
        return settings->title ? settings->title : settings->file.title;
    return command ? command : trace->path;
}

bool tw_gantt_draw(struct tw_trace *trace, const struct tw_gantt_settings *settings,
                   struct tw_error *error)
{
    struct chart chart = {.trace = trace, .canvas = tw_canvas_new(settings->path, error)};
    if (!chart.canvas)
        return false;
    const double width = settings->width;
    chart.plot.x = margin + measure_row_names(&chart, width / 3) + 6;
    chart.plot.width = width - chart.plot.x - margin;

    struct tw_window window = settings->window;
    window.from = TW_MAX(window.from, trace->start_time);
    window.to = TW_MAX(TW_MIN(window.to, trace->last_time), window.from + 1);
    chart.timeline = (struct tw_timeline){
        .window = window,
        .columns = (unsigned)chart.plot.width,
        .lanes = settings->depth ? settings->depth : suitable_depth(trace->catalog.locations.count),
    };
    bool drawn = tw_timeline_build(&chart.timeline, trace, error) &&
                 (tw_legend_choose(&chart.legend, &chart.timeline, &trace->catalog) ||
                  tw_fail_memory(error));
    if (drawn && settings->file.activities.keys.count > 0)
        tw_legend_order(&chart.legend, &settings->file);
    drawn = drawn && draw_page(&chart, choose_title(trace, settings), settings, error);
    tw_timeline_free(&chart.timeline);
    tw_canvas_free(chart.canvas);
    return drawn;
}
