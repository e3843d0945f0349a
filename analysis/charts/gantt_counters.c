/* Draws counters under a Gantt chart's rows, each in a panel with a scale of its own. */
#include "analysis/charts/axis.h"
#include "analysis/charts/gantt_parts.h"
#include "analysis/charts/shapes.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    UNASKED_PANELS_MAX = 4
};

static const double heading_height = 17;
static const double curve_height = 42;
static const double panel_gap = 5;
static const uint32_t range_colour = 0xB4C6E2;
static const uint32_t mean_colour = 0x1F2F6B;

struct panel {
    const struct tw_gantt *gantt;
    const struct tw_curve_column *columns;
    cairo_rectangle_t area;
    double least;
    double most;
};

double tw_gantt_place_counters(struct tw_gantt *gantt)
{
    struct tw_curves *curves = &gantt->curves;
    const bool is_asked = gantt->settings.counters == TW_ALWAYS;
    size_t panels = 0;
    size_t left_out = curves->unread;
    for (size_t i = 0; i < curves->count; i++) {
        struct tw_curve *curve = &curves->items[i];
        if (curve->columns && !is_asked && panels == UNASKED_PANELS_MAX) {
            free(curve->columns);
            curve->columns = NULL;
            left_out++;
        }
        panels += curve->columns != NULL;
    }
    if (panels > 0) {
        tw_legend_add(&gantt->page.legend, TW_SWATCH_STRIP, mean_colour, "counter: mean");
        tw_legend_add(&gantt->page.legend, TW_SWATCH_BOX, range_colour, "least to most");
    } else if (is_asked) {
        tw_page_note(&gantt->page, "No counter has a value in this time.");
    }
    if (left_out > 0)
        tw_page_note(&gantt->page, "Left out: %s; --counters chooses by name.",
                     tw_format_plural(left_out, "more counter").text);
    return (double)panels * (heading_height + curve_height + panel_gap);
}

static double y_of(const struct panel *panel, double value)
{
    /* Halves, since the difference of two huge values would be infinite. */
    const double range = panel->most / 2 - panel->least / 2;
    const double share = range > 0 ? (value / 2 - panel->least / 2) / range : 0.5;
    return round((panel->area.y + panel->area.height * (1 - fmin(fmax(share, 0), 1))) * 4) / 4;
}

static void draw_range(const struct panel *panel)
{
    const struct tw_gantt *gantt = panel->gantt;
    const struct tw_curve_column *columns = panel->columns;
    for (unsigned first = 0, end = 0; first < gantt->ruler.columns; first = end) {
        const double top = y_of(panel, columns[first].most);
        const double bottom = y_of(panel, columns[first].least);
        for (end = first + 1; end < gantt->ruler.columns && columns[first].weight > 0; end++) {
            if (columns[end].weight == 0 || y_of(panel, columns[end].most) != top ||
                y_of(panel, columns[end].least) != bottom)
                break;
        }
        const double left = tw_gantt_x(gantt, first);
        if (bottom > top)
            cairo_rectangle(gantt->page.cairo, left, top, tw_gantt_x(gantt, end) - left,
                            bottom - top);
    }
    tw_fill_path(gantt->page.canvas, range_colour);
}

static double mean_y(const struct panel *panel, unsigned column)
{
    if (column >= panel->gantt->ruler.columns || panel->columns[column].weight == 0)
        return NAN;
    return y_of(panel, panel->columns[column].weighted / panel->columns[column].weight);
}

static void draw_mean(const struct panel *panel)
{
    const struct tw_gantt *gantt = panel->gantt;
    double before = NAN;
    for (unsigned column = 0; column < gantt->ruler.columns; column++) {
        const double y = mean_y(panel, column);
        if (!isnan(y) && y != before)
            (isnan(before) ? cairo_move_to : cairo_line_to)(gantt->page.cairo,
                                                            tw_gantt_x(gantt, column), y);
        if (!isnan(y) && y != mean_y(panel, column + 1))
            cairo_line_to(gantt->page.cairo, tw_gantt_x(gantt, column + 1), y);
        before = y;
    }
    tw_stroke_path(gantt->page.canvas, 0.8, mean_colour);
}

static void draw_panel(const struct tw_gantt *gantt, const struct tw_curve *curve, double top)
{
    struct tw_canvas *canvas = gantt->page.canvas;
    const cairo_rectangle_t plot = gantt->page.plot;
    struct panel panel = {
        gantt, curve->columns,
        (cairo_rectangle_t){plot.x, top + heading_height, plot.width, curve_height}, INFINITY,
        -INFINITY};
    for (size_t i = 0; i < gantt->ruler.columns; i++) {
        if (curve->columns[i].weight > 0) {
            panel.least = fmin(panel.least, curve->columns[i].least);
            panel.most = fmax(panel.most, curve->columns[i].most);
        }
    }
    const struct tw_label least = tw_format_brief(panel.least);
    const struct tw_label most = tw_format_brief(panel.most);
    char heading[512];
    snprintf(heading, sizeof heading, "%.300s%s",
             tw_catalog_name(&gantt->page.trace->catalog, curve->name),
             curve->is_rate ? ", per second" : "");
    /* The levels' three digits would not tell these apart. */
    if (panel.least < panel.most && strcmp(least.text, most.text) == 0)
        snprintf(heading + strlen(heading), 100, " (%.12g to %.12g)", panel.least, panel.most);
    const struct tw_text_style style = {9, true, TW_INK, .width_max = plot.width};
    tw_draw_box(canvas,
                (cairo_rectangle_t){plot.x - 1, top + 1, plot.width + 2, heading_height - 1},
                TW_WHITE);
    tw_canvas_text(canvas, plot.x, top + heading_height / 2, heading, style);
    tw_draw_frame(canvas, panel.area, TW_GRID_COLOUR);
    draw_range(&panel);
    draw_mean(&panel);
    tw_axis_draw_level(canvas, plot, y_of(&panel, panel.most), most.text);
    if (panel.least < panel.most)
        tw_axis_draw_level(canvas, plot, y_of(&panel, panel.least), least.text);
}

void tw_gantt_draw_counters(struct tw_gantt *gantt)
{
    double top = gantt->page.plot.y + gantt->rows_height;
    for (size_t i = 0; i < gantt->curves.count; i++) {
        if (gantt->curves.items[i].columns) {
            draw_panel(gantt, &gantt->curves.items[i], top);
            top += heading_height + curve_height + panel_gap;
        }
    }
}
