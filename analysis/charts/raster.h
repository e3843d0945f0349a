/* Pixels for a part of a drawing that has too many boxes to keep as shapes, so that its file has a
 * bound. What is not painted stays transparent. */
#ifndef TW_ANALYSIS_CHARTS_RASTER_H
#define TW_ANALYSIS_CHARTS_RASTER_H

#include "analysis/charts/canvas.h"

struct tw_raster {
    cairo_rectangle_t area; /* of the drawing */
    cairo_surface_t *surface;
    uint32_t *pixels; /* NULL if memory ran out, which the canvas then reports */
    int columns;
    int rows;
};

struct tw_raster tw_raster_new(cairo_rectangle_t area, size_t columns, size_t rows);

void tw_raster_set(struct tw_raster *raster, size_t column, size_t row, uint32_t colour);

/* Draws it, and frees it. */
void tw_raster_finish(struct tw_raster *raster, struct tw_canvas *canvas);

/* Draws boxes: as shapes if they are few, and else as pixels, of which each gets at least one. */
struct tw_painter {
    struct tw_canvas *canvas;
    bool has_pixels;
    struct tw_raster raster;
    uint32_t colour; /* of the shapes that are not yet filled */
};

/* For about so many boxes within the area. Nothing else may be drawn until it is finished. */
struct tw_painter tw_painter_new(struct tw_canvas *canvas, cairo_rectangle_t area, size_t boxes);

/* A run of boxes of one colour is one path, which keeps files small and leaves no seams. */
void tw_painter_add(struct tw_painter *painter, cairo_rectangle_t box, uint32_t colour);
void tw_painter_finish(struct tw_painter *painter);

#endif
