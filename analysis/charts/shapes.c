#include "analysis/charts/shapes.h"

#include "analysis/charts/palette.h"

#include <math.h>

void tw_fill_path(struct tw_canvas *canvas, uint32_t colour)
{
    tw_canvas_set_colour(canvas, colour);
    cairo_fill(tw_canvas_cairo(canvas));
}

void tw_stroke_path(struct tw_canvas *canvas, double width, uint32_t colour)
{
    tw_canvas_set_colour(canvas, colour);
    cairo_set_line_width(tw_canvas_cairo(canvas), width);
    cairo_stroke(tw_canvas_cairo(canvas));
}

void tw_draw_box(struct tw_canvas *canvas, cairo_rectangle_t area, uint32_t colour)
{
    cairo_rectangle(tw_canvas_cairo(canvas), area.x, area.y, area.width, area.height);
    tw_fill_path(canvas, colour);
}

void tw_draw_frame(struct tw_canvas *canvas, cairo_rectangle_t area, uint32_t colour)
{
    cairo_rectangle(tw_canvas_cairo(canvas), area.x, area.y, area.width, area.height);
    tw_stroke_path(canvas, 0.6, colour);
}

void tw_draw_line(struct tw_canvas *canvas, tw_line line, uint32_t colour)
{
    cairo_move_to(tw_canvas_cairo(canvas), line.x, line.y);
    cairo_rel_line_to(tw_canvas_cairo(canvas), line.width, line.height);
    tw_stroke_path(canvas, 0.6, colour);
}

/* The outline sets it off from a bar of any colour. */
void tw_draw_mark(struct tw_canvas *canvas, double x, double top, uint32_t colour)
{
    cairo_t *cairo = tw_canvas_cairo(canvas);
    cairo_move_to(cairo, x - 3, top - 3);
    cairo_line_to(cairo, x + 3, top - 3);
    cairo_line_to(cairo, x, top + 3);
    cairo_close_path(cairo);
    tw_canvas_set_colour(canvas, colour);
    cairo_fill_preserve(cairo);
    tw_stroke_path(canvas, 0.4, TW_INK);
}

void tw_put_arrow(struct tw_canvas *canvas, tw_line line, bool has_head)
{
    const double head = has_head ? 4.2 : 0;
    cairo_t *cairo = tw_canvas_cairo(canvas);
    const double angle = atan2(line.height, line.width);
    const double x = line.x + line.width;
    const double y = line.y + line.height;
    cairo_move_to(cairo, line.x, line.y);
    cairo_line_to(cairo, x, y);
    cairo_move_to(cairo, x - head * cos(angle - 0.33), y - head * sin(angle - 0.33));
    cairo_line_to(cairo, x, y);
    cairo_line_to(cairo, x - head * cos(angle + 0.33), y - head * sin(angle + 0.33));
    cairo_close_path(cairo);
}

void tw_draw_arrows(struct tw_canvas *canvas)
{
    /* The halo sets them off from dark bars. */
    cairo_t *cairo = tw_canvas_cairo(canvas);
    cairo_set_source_rgba(cairo, 1, 1, 1, 0.85);
    cairo_set_line_width(cairo, 1.5);
    cairo_stroke_preserve(cairo);
    tw_canvas_set_colour(canvas, 0x000000);
    cairo_fill_preserve(cairo);
    tw_stroke_path(canvas, 0.5, 0x000000);
}

/* A light core between dark edges stands out from any colour, and in grey. */
void tw_stroke_critical_path(struct tw_canvas *canvas, double width)
{
    tw_canvas_set_colour(canvas, 0x000000);
    cairo_set_line_width(tw_canvas_cairo(canvas), width + 1.3);
    cairo_stroke_preserve(tw_canvas_cairo(canvas));
    tw_stroke_path(canvas, width, 0xFFF000);
}

void tw_fill_path_as_gap(struct tw_canvas *canvas)
{
    const double pitch = 4;
    cairo_t *cairo = tw_canvas_cairo(canvas);
    double left = 0;
    double top = 0;
    double right = 0;
    double bottom = 0;
    cairo_path_extents(cairo, &left, &top, &right, &bottom);
    const double height = bottom - top;
    tw_canvas_set_colour(canvas, TW_GAP_COLOUR);
    cairo_fill_preserve(cairo);
    cairo_save(cairo);
    cairo_clip(cairo);
    for (int i = 0; right - left > pitch && i * pitch < right - left + height; i++) {
        cairo_move_to(cairo, left + i * pitch, top);
        cairo_rel_line_to(cairo, -height, height);
    }
    tw_stroke_path(canvas, 1.2, TW_WHITE);
    cairo_restore(cairo);
}

void tw_draw_gap(struct tw_canvas *canvas, cairo_rectangle_t area)
{
    cairo_rectangle(tw_canvas_cairo(canvas), area.x, area.y, area.width, area.height);
    tw_fill_path_as_gap(canvas);
}

void tw_draw_label(struct tw_canvas *canvas, cairo_rectangle_t area, uint32_t colour,
                   const char *text)
{
    struct tw_text_style style = {
        .size = fmin(8.5, area.height - 2), .colour = tw_ink_on(colour), .align = TW_ALIGN_CENTRE};
    if (style.size < 7 || area.width < 10 ||
        (area.width < 90 && tw_canvas_text_width(canvas, text, style) > area.width - 3))
        return;
    style.width_max = area.width - 3;
    const double x = area.x + area.width / 2;
    const double y = area.y + area.height / 2;
    const double width = tw_canvas_text_width(canvas, text, style) + 2;
    tw_draw_box(canvas,
                (cairo_rectangle_t){x - width / 2, y - style.size / 2, width, style.size + 0.5},
                colour);
    tw_canvas_text(canvas, x, y, text, style);
}
