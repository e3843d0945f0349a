#include "analysis/charts/axis.h"

#include "analysis/charts/palette.h"
#include "analysis/charts/shapes.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const struct tw_text_style style = {.size = 10, .colour = TW_INK, .align = TW_ALIGN_CENTRE};
static const struct tw_text_style level_style = {
    .size = 10, .colour = TW_INK, .align = TW_ALIGN_RIGHT};
static const double factors[] = {1, 2, 5};

struct tw_label tw_time_scale_spell(const struct tw_time_scale *scale, double ns)
{
    struct tw_label label;
    snprintf(label.text, sizeof label.text, "%.*f", scale->decimals, ns / scale->unit_ns);
    return label;
}

struct tw_time_scale tw_time_scale_for(double from_ns, double to_ns, double width,
                                       double digit_width, double least_width)
{
    static const char *const units[] = {"ns", "µs", "ms", "s"};
    size_t unit = 0;
    while (unit + 1 < TW_COUNT(units) && to_ns >= 2 * pow(1000, (double)unit + 1))
        unit++;
    struct tw_time_scale scale = {.unit_ns = pow(1000, (double)unit), .unit = units[unit]};
    const int lowest = (int)floor(log10(to_ns - from_ns)) - 2;
    for (int i = 0; i < 12; i++) {
        const int exponent = lowest + i / 3;
        scale.step_ns = factors[i % 3] * pow(10, exponent);
        scale.decimals = TW_MAX(3 * (int)unit - exponent, 0);
        const size_t digits = strlen(tw_time_scale_spell(&scale, to_ns).text);
        if (scale.step_ns / (to_ns - from_ns) * width >=
            fmax((double)(digits + 2) * digit_width, least_width))
            break;
    }
    return scale;
}

double tw_time_scale_tick(const struct tw_time_scale *scale, double from_ns, int tick)
{
    /* Adding zero turns a negative zero into a plain one. */
    return (ceil(from_ns / scale->step_ns - 1e-9) + tick) * scale->step_ns + 0.0;
}

void tw_axis_draw_tick(struct tw_canvas *canvas, cairo_rectangle_t plot, double margin, double x,
                       const char *label)
{
    const double bottom = plot.y + plot.height;
    tw_draw_line(canvas, (tw_line){x, plot.y, 0, plot.height}, TW_GRID_COLOUR);
    tw_draw_line(canvas, (tw_line){x, bottom, 0, 4}, TW_INK);
    const double half = tw_canvas_text_width(canvas, label, style) / 2;
    if (x - half > 0 && x + half < plot.x + plot.width + margin)
        tw_canvas_text(canvas, x, bottom + 12, label, style);
}

void tw_axis_draw_title(struct tw_canvas *canvas, cairo_rectangle_t plot, const char *title)
{
    const double bottom = plot.y + plot.height;
    tw_draw_line(canvas, (tw_line){plot.x, bottom, plot.width, 0}, TW_INK);
    tw_canvas_text(canvas, plot.x + plot.width / 2, bottom + 27, title, style);
}

void tw_axis_draw(struct tw_canvas *canvas, cairo_rectangle_t plot, double margin,
                  const char *quantity, double from_ns, double to_ns)
{
    if (to_ns <= from_ns) {
        tw_axis_draw_title(canvas, plot, "");
        return;
    }
    const struct tw_time_scale scale =
        tw_time_scale_for(from_ns, to_ns, plot.width, tw_canvas_text_width(canvas, "0", style),
                          fmin(plot.width / 5, 60));
    for (int i = 0; i < plot.width; i++) {
        const double ns = tw_time_scale_tick(&scale, from_ns, i);
        const double x = plot.x + (ns - from_ns) / (to_ns - from_ns) * plot.width;
        if (x > plot.x + plot.width + 0.01)
            break;
        tw_axis_draw_tick(canvas, plot, margin, x, tw_time_scale_spell(&scale, ns).text);
    }
    char title[64];
    snprintf(title, sizeof title, "%s (%s)", quantity, scale.unit);
    tw_axis_draw_title(canvas, plot, title);
}

double tw_round_step(double number)
{
    double step = 1;
    for (int i = 1; step < number; i++) {
        const int exponent = i / 3;
        step = factors[i % 3] * pow(10, exponent);
    }
    return step;
}

void tw_axis_draw_level(struct tw_canvas *canvas, cairo_rectangle_t plot, double y,
                        const char *label)
{
    tw_canvas_text(canvas, plot.x - 6, y, label, level_style);
}

double tw_axis_level_width(struct tw_canvas *canvas, const char *label)
{
    return tw_canvas_text_width(canvas, label, level_style) + 6;
}

void tw_axis_draw_counts(struct tw_canvas *canvas, cairo_rectangle_t plot, double most)
{
    const double step = tw_round_step(most * 22 / plot.height);
    for (int i = 0; i * step <= most; i++) {
        const double y = plot.y + plot.height * (1 - i * step / most);
        if (i > 0)
            tw_draw_line(canvas, (tw_line){plot.x, y, plot.width, 0}, TW_GRID_COLOUR);
        tw_draw_line(canvas, (tw_line){plot.x - 3, y, 3, 0}, TW_INK);
        tw_axis_draw_level(canvas, plot, y, tw_format_count((uint64_t)(i * step)).text);
    }
}

struct tw_label tw_format_brief(double number)
{
    static const char *const prefixes[] = {"p", "n", "µ", "m", "", "k", "M", "G", "T", "P", "E"};
    const size_t plain = 4;
    size_t prefix = plain;
    double scaled = number;
    for (; fabs(scaled) >= 999.5 && prefix + 1 < TW_COUNT(prefixes); prefix++)
        scaled /= 1000;
    for (; scaled != 0 && fabs(scaled) < (prefix == plain ? 0.1 : 1) && prefix > 0; prefix--)
        scaled *= 1000;
    struct tw_label label;
    if (fabs(scaled) >= 999.5 || (prefix == 0 && fabs(scaled) < 1))
        snprintf(label.text, sizeof label.text, "%.0e", number);
    else
        snprintf(label.text, sizeof label.text, "%.3g%s", scaled, prefixes[prefix]);
    return label;
}
