/* Draws a Gantt chart's rows of bars. */
#include "analysis/charts/gantt_parts.h"
#include "analysis/charts/raster.h"
#include "analysis/charts/shapes.h"

#include <math.h>

enum {
    TRIANGLES_MAX = 2000
};

static const double hairline = 0.4;
static const double least_gap_side = 2.5;
static const double least_hatched_width = 6;

/* To whole pixels of a PNG file, or thin rows would come in bands. */
static double shrink(double height, double scale)
{
    return floor(height * scale * 2) / 2;
}

/* Many rows shrink together, so that the chart stays a page. */
void tw_gantt_place_rows(struct tw_gantt *gantt)
{
    const double most = gantt->page.settings.height;
    double rows = 0;
    double lanes = 0;
    for (size_t i = 0; i < gantt->rows; i++) {
        lanes += gantt->timeline.rows.items[i].lanes;
        rows += gantt->timeline.rows.items[i].lanes > 0;
    }
    const double lane_height = lanes <= 16 ? 22 : 16;
    const double roomy_wait_height = rows <= 16 ? 11 : 6;
    const double wait_height = gantt->overlay.takes_waits ? roomy_wait_height : 0;
    const double filled = lanes * lane_height + rows * wait_height;
    const double gap = filled + rows * 8 > most ? 3 : 8;
    const double scale = fmin(most / (filled + (rows + 1) * gap), 1);
    gantt->line_height = fmax(shrink(lane_height, scale), 0.5);
    gantt->row_gap = shrink(gap, scale);
    const double strip_height = shrink(wait_height, scale);
    double top = gantt->row_gap;
    for (size_t i = 0; i < gantt->rows; i++) {
        const double height = gantt->timeline.rows.items[i].lanes * gantt->line_height;
        gantt->places.items[i] =
            (struct tw_row_place){.top = top, .height = height, .wait_height = strip_height};
        if (height > 0)
            top += height + strip_height + gantt->row_gap;
    }
    gantt->rows_height = fmax(top, TW_CHART_HEIGHT_MIN);
    gantt->row_pitch = top / fmax(rows, 1);
    gantt->page.legend = gantt->colours;
}

static cairo_rectangle_t area_of(const struct tw_gantt *gantt, size_t row, const struct tw_bar *bar)
{
    const struct tw_row_place *place = &gantt->places.items[row];
    const double top = gantt->page.plot.y + place->top;
    const bool has_many = gantt->timeline.rows.items[row].lanes > 1;
    cairo_rectangle_t area = {
        .x = tw_gantt_x(gantt, bar->left),
        .y = top + bar->lane * gantt->line_height,
        .width = fmax(tw_gantt_x(gantt, bar->right) - tw_gantt_x(gantt, bar->left), hairline),
        .height = gantt->line_height - (has_many ? gantt->line_height / 16 : 0),
    };
    if (bar->lane == TW_LANE_MARKS)
        return (cairo_rectangle_t){area.x, top, 1.5, fmin(gantt->line_height, 4)};
    if (bar->lane == TW_LANE_HOLDS) {
        area.height = fmax(gantt->row_gap * 3 / 8, 0.5);
        area.y = top + place->height + place->wait_height - (gantt->row_gap > 0 ? 0 : area.height);
    } else if (bar->paint == TW_PAINT_GAP && !bar->is_sum) {
        area.height = place->height;
    }
    area.y += area.height * bar->top / TW_BAR_STEPS;
    area.height *= (double)(bar->bottom - bar->top) / TW_BAR_STEPS;
    if (bar->paint == TW_PAINT_GAP) {
        area.width = fmax(area.width, 1);
        area.height = fmax(area.height, least_gap_side);
    } else if (!bar->is_sum && area.width > 3) {
        /* A sliver of white parts neighbours of one colour. */
        area.width -= hairline;
    }
    return area;
}

enum layer {
    LAYER_WHOLE,
    LAYER_SUMS,
    LAYER_GAPS,
    LAYER_MARKS,
    LAYERS,
};

static enum layer layer_of(const struct tw_bar *bar)
{
    if (bar->lane == TW_LANE_MARKS)
        return LAYER_MARKS;
    return bar->paint == TW_PAINT_GAP ? LAYER_GAPS : bar->is_sum ? LAYER_SUMS : LAYER_WHOLE;
}

static int compare_bars(const void *left, const void *right)
{
    const struct tw_bar *a = left;
    const struct tw_bar *b = right;
    if (a->paint != b->paint)
        return TW_COMPARE(a->paint, b->paint);
    return a->lane != b->lane ? TW_COMPARE(a->lane, b->lane) : TW_COMPARE(a->left, b->left);
}

static void paint_row(struct tw_gantt *gantt, struct tw_painter *painter, size_t row,
                      enum layer end)
{
    struct tw_bars *bars = &gantt->timeline.rows.items[row].bars;
    if (!painter->has_pixels)
        TW_SORT(bars, compare_bars);
    for (enum layer layer = 0; layer < end; layer++) {
        for (size_t i = 0; i < bars->count; i++) {
            const struct tw_bar *bar = &bars->items[i];
            if (layer_of(bar) == layer)
                tw_painter_add(painter, area_of(gantt, row, bar),
                               tw_legend_colour(&gantt->colours, bar->paint));
        }
    }
}

static void adorn_row(struct tw_gantt *gantt, size_t row, bool has_triangles)
{
    struct tw_canvas *canvas = gantt->page.canvas;
    const struct tw_bars *bars = &gantt->timeline.rows.items[row].bars;
    for (size_t i = 0; i < bars->count; i++) {
        const struct tw_bar *bar = &bars->items[i];
        if (bar->is_sum)
            continue;
        const cairo_rectangle_t area = area_of(gantt, row, bar);
        const uint32_t colour = tw_legend_colour(&gantt->colours, bar->paint);
        if (bar->lane == TW_LANE_MARKS && has_triangles)
            tw_draw_mark(canvas, area.x, area.y, colour);
        else if (bar->paint == TW_PAINT_GAP && area.width >= least_hatched_width)
            tw_draw_gap(canvas, area);
    }
}

void tw_gantt_draw_rows(struct tw_gantt *gantt)
{
    size_t boxes = 0;
    size_t marks = 0;
    for (size_t row = 0; row < gantt->rows; row++) {
        const struct tw_bars *bars = &gantt->timeline.rows.items[row].bars;
        boxes += bars->count;
        for (size_t i = 0; i < bars->count; i++)
            marks += bars->items[i].lane == TW_LANE_MARKS;
    }
    const bool has_triangles = marks <= TRIANGLES_MAX;
    cairo_rectangle_t area = gantt->page.plot;
    area.height = gantt->rows_height;
    struct tw_painter painter = tw_painter_new(gantt->page.canvas, area, boxes);
    for (size_t row = 0; row < gantt->rows; row++)
        paint_row(gantt, &painter, row, has_triangles ? LAYER_MARKS : LAYERS);
    tw_painter_finish(&painter);
    for (size_t row = 0; row < gantt->rows; row++)
        adorn_row(gantt, row, has_triangles);
    tw_gantt_draw_row_names(gantt);
}

void tw_gantt_label_bars(struct tw_gantt *gantt)
{
    for (size_t row = 0; row < gantt->timeline.rows.count; row++) {
        const struct tw_bars *bars = &gantt->timeline.rows.items[row].bars;
        for (size_t i = 0; i < bars->count; i++) {
            const struct tw_bar *bar = &bars->items[i];
            if (!bar->is_sum && bar->paint >= TW_PAINT_NAMES)
                tw_draw_label(gantt->page.canvas, area_of(gantt, row, bar),
                              tw_legend_colour(&gantt->colours, bar->paint),
                              tw_gantt_paint_name(gantt, bar->paint));
        }
    }
}

/* In the innermost activity, which is the call that sends or receives. */
double tw_gantt_anchor_in_row(const struct tw_gantt *gantt, size_t row, double column)
{
    const struct tw_bars *bars = &gantt->timeline.rows.items[row].bars;
    unsigned lane = 0;
    for (size_t i = 0; i < bars->count; i++) {
        const struct tw_bar *bar = &bars->items[i];
        if (bar->lane < TW_LANES_MAX && bar->left - 0.01 <= column && column <= bar->right + 0.01)
            lane = TW_MAX(lane, bar->lane);
    }
    return gantt->places.items[row].top + (lane + 0.5) * gantt->line_height;
}
