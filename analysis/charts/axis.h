/* Axes with round steps: one of time, in the unit that suits it, and one of amounts. */
#ifndef TW_ANALYSIS_CHARTS_AXIS_H
#define TW_ANALYSIS_CHARTS_AXIS_H

#include "analysis/charts/canvas.h"
#include "base/units.h"

#define TW_AXIS_HEIGHT 36.0

struct tw_time_scale {
    double step_ns;
    double unit_ns;
    const char *unit;
    int decimals;
};

/* The smallest step of 1, 2 or 5 times a power of ten that takes at least the least width, and
 * leaves each label two digits' room. */
struct tw_time_scale tw_time_scale_for(double from_ns, double to_ns, double width,
                                       double digit_width, double least_width);
struct tw_label tw_time_scale_spell(const struct tw_time_scale *scale, double ns);

/* The time of the nth tick from a start on. */
double tw_time_scale_tick(const struct tw_time_scale *scale, double from_ns, int tick);

/* Draws grid lines over the plot, and the axis below it. The labels may reach as far as the
 * margin to its right. */
void tw_axis_draw(struct tw_canvas *canvas, cairo_rectangle_t plot, double margin,
                  const char *quantity, double from_ns, double to_ns);

/* Draws a tick under the plot, and its grid line. Its label is left out if it would leave the page.
 */
void tw_axis_draw_tick(struct tw_canvas *canvas, cairo_rectangle_t plot, double margin, double x,
                       const char *label);
void tw_axis_draw_title(struct tw_canvas *canvas, cairo_rectangle_t plot, const char *title);

/* Draws whole numbers from 0 at the plot's bottom to the most at its top, and their grid lines. */
void tw_axis_draw_counts(struct tw_canvas *canvas, cairo_rectangle_t plot, double most);

/* Draws a label left of the plot. */
void tw_axis_draw_level(struct tw_canvas *canvas, cairo_rectangle_t plot, double y,
                        const char *label);

/* The room that such a label takes. */
double tw_axis_level_width(struct tw_canvas *canvas, const char *label);

/* The least of 1, 2 or 5 times a power of ten that is no less than the number, or than 1. */
double tw_round_step(double number);

/* With three digits and a prefix: "1.25M". */
struct tw_label tw_format_brief(double number);

#endif
