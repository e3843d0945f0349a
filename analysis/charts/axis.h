/* A time axis with round steps, in the unit that suits them. */
#ifndef TW_ANALYSIS_CHARTS_AXIS_H
#define TW_ANALYSIS_CHARTS_AXIS_H

#include "analysis/charts/canvas.h"

#define TW_AXIS_HEIGHT 36.0

/* Draws grid lines over the plot, and the axis below it. The labels may reach as far as the
 * margin to its right. */
void tw_axis_draw(struct tw_canvas *canvas, cairo_t *cairo, cairo_rectangle_t plot, double margin,
                  double from_ns, double to_ns);

#endif
