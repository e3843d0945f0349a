/* Draws the rows of a Gantt chart that has more locations than room. */
#include "analysis/charts/gantt_parts.h"
#include "analysis/charts/raster.h"
#include "analysis/charts/shapes.h"

static const double rare_bar_height = 3;

void tw_gantt_place_mosaic(struct tw_gantt *gantt)
{
    const struct tw_mosaic *mosaic = &gantt->timeline.mosaic;
    struct tw_page *page = &gantt->page;
    gantt->line_height = (double)mosaic->lines_per_row;
    gantt->rows_height = (double)mosaic->lines + 1;
    gantt->row_pitch = gantt->line_height / (double)mosaic->rows_per_line;
    for (size_t row = 0; row < gantt->rows; row++)
        gantt->places.items[row] = (struct tw_row_place){.top = (double)tw_mosaic_line(mosaic, row),
                                                         .height = gantt->line_height};
    page->legend = gantt->colours;
    if (mosaic->rows_per_line > 1)
        tw_page_note(page, "Each line of dots stands for %s.",
                     tw_format_plural(mosaic->rows_per_line, "location").text);
    tw_page_note(page, "Colours are mixed by their shares of the time%s.",
                 mosaic->rare.count > 0 ? ", and rare long activities are drawn thicker" : "");
    if (mosaic->drops_marks)
        tw_page_note(page, "Frequent marks are left out.");
}

static void draw_rare_bar(struct tw_gantt *gantt, const struct tw_rare_bar *rare)
{
    struct tw_canvas *canvas = gantt->page.canvas;
    const uint32_t colour = tw_legend_colour(&gantt->colours, rare->bar.paint);
    const double middle =
        gantt->page.plot.y + gantt->places.items[rare->row].top + gantt->line_height / 2;
    const double left = tw_gantt_x(gantt, rare->bar.left);
    const cairo_rectangle_t area = {left, middle - rare_bar_height / 2,
                                    tw_gantt_x(gantt, rare->bar.right) - left, rare_bar_height};
    if (rare->bar.lane == TW_LANE_MARKS) {
        tw_draw_mark(canvas, left, middle, colour);
    } else {
        tw_draw_box(canvas, area, colour);
        tw_draw_frame(canvas, area, tw_ink_on(colour));
    }
}

/* A single dot would be lost among the others. */
static void draw_gaps(struct tw_gantt *gantt, cairo_rectangle_t area)
{
    const struct tw_mosaic *mosaic = &gantt->timeline.mosaic;
    struct tw_raster raster = tw_raster_new(area, mosaic->columns, mosaic->lines);
    for (size_t cell = 0; cell < mosaic->lines * mosaic->columns; cell++) {
        if (mosaic->cells[cell] != TW_PAINT_GAP)
            continue;
        const size_t line = cell / mosaic->columns;
        const size_t column = cell % mosaic->columns;
        for (size_t y = line - (line > 0); y < TW_MIN(line + 2, mosaic->lines); y++) {
            for (size_t x = column - (column > 0); x < TW_MIN(column + 2, mosaic->columns); x++)
                tw_raster_set(&raster, x, y, (x + y) % 5 == 0 ? TW_WHITE : TW_GAP_COLOUR);
        }
    }
    tw_raster_finish(&raster, gantt->page.canvas);
}

void tw_gantt_draw_mosaic(struct tw_gantt *gantt)
{
    const struct tw_mosaic *mosaic = &gantt->timeline.mosaic;
    cairo_rectangle_t area = gantt->page.plot;
    area.height = (double)mosaic->lines;
    struct tw_raster raster = tw_raster_new(area, mosaic->columns, mosaic->lines);
    for (size_t line = 0; line < mosaic->lines; line++) {
        for (size_t column = 0; column < mosaic->columns; column++) {
            const uint32_t paint = mosaic->cells[line * mosaic->columns + column];
            if (tw_overlay_cell_waits(&gantt->overlay, line, column))
                tw_raster_set(&raster, column, line, TW_WAIT_COLOUR);
            else if (paint != TW_NONE)
                tw_raster_set(&raster, column, line, tw_legend_colour(&gantt->colours, paint));
        }
    }
    tw_raster_finish(&raster, gantt->page.canvas);
    for (size_t i = 0; i < mosaic->rare.count; i++)
        draw_rare_bar(gantt, &mosaic->rare.items[i]);
    if (gantt->timeline.usages.items[TW_PAINT_GAP].area > 0)
        draw_gaps(gantt, area);
    tw_gantt_draw_row_names(gantt);
}
