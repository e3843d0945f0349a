/* Shapes that charts and their keys share. */
#ifndef TW_ANALYSIS_CHARTS_SHAPES_H
#define TW_ANALYSIS_CHARTS_SHAPES_H

#include "analysis/charts/canvas.h"

/* A line or an arrow goes from the corner of this to the opposite one. */
typedef cairo_rectangle_t tw_line;

void tw_draw_box(struct tw_canvas *canvas, cairo_rectangle_t area, uint32_t colour);
void tw_draw_frame(struct tw_canvas *canvas, cairo_rectangle_t area, uint32_t colour);
void tw_draw_line(struct tw_canvas *canvas, tw_line line, uint32_t colour);
void tw_draw_mark(struct tw_canvas *canvas, double x, double top, uint32_t colour);

void tw_draw_gap(struct tw_canvas *canvas, cairo_rectangle_t area);

/* Writes the text in the middle of a box of that colour, if enough of it fits. It covers any line
 * that crosses there. */
void tw_draw_label(struct tw_canvas *canvas, cairo_rectangle_t area, uint32_t colour,
                   const char *text);

/* Adds to the canvas's current path. */
void tw_put_arrow(struct tw_canvas *canvas, tw_line line, bool has_head);

/* These use up the canvas's current path. */
void tw_fill_path(struct tw_canvas *canvas, uint32_t colour);
void tw_stroke_path(struct tw_canvas *canvas, double width, uint32_t colour);
void tw_draw_arrows(struct tw_canvas *canvas);
void tw_fill_path_as_gap(struct tw_canvas *canvas);
void tw_stroke_critical_path(struct tw_canvas *canvas, double width);

#endif
