#include "analysis/charts/axis.h"

#include "base/units.h"
#include "base/vector.h"

#include <math.h>
#include <stdio.h>

static const struct tw_text_style style = {
    .size = 10, .colour = 0x222222, .align = TW_ALIGN_CENTRE};

struct scale {
    double step_ns;
    double unit_ns;
    const char *unit;
    int decimals;
};

static struct tw_label spell(const struct scale *scale, double ns)
{
    struct tw_label label;
    snprintf(label.text, sizeof label.text, "%.*f", scale->decimals, ns / scale->unit_ns);
    return label;
}

/* The smallest step of 1, 2 or 5 times a power of ten whose labels have room. */
static struct scale choose_scale(struct tw_canvas *canvas, double width, double from_ns,
                                 double to_ns)
{
    static const char *const units[] = {"ns", "µs", "ms", "s"};
    static const double factors[] = {1, 2, 5};
    size_t unit = 0;
    while (unit + 1 < TW_COUNT(units) && to_ns >= 2 * pow(1000, (double)unit + 1))
        unit++;
    struct scale scale = {.unit_ns = pow(1000, (double)unit), .unit = units[unit]};
    const int lowest = (int)floor(log10(to_ns - from_ns)) - 2;
    for (int i = 0; i < 12; i++) {
        const int exponent = lowest + i / 3;
        scale.step_ns = factors[i % 3] * pow(10, exponent);
        scale.decimals = TW_MAX(3 * (int)unit - exponent, 0);
        const double needed = tw_canvas_text_width(canvas, spell(&scale, to_ns).text, style) + 20;
        if (scale.step_ns / (to_ns - from_ns) * width >= fmax(needed, fmin(width / 4, 60)))
            break;
    }
    return scale;
}

static void stroke_line(struct tw_canvas *canvas, cairo_t *cairo, cairo_rectangle_t line,
                        uint32_t colour)
{
    tw_canvas_set_colour(canvas, colour);
    cairo_set_line_width(cairo, 0.6);
    cairo_move_to(cairo, line.x, line.y);
    cairo_rel_line_to(cairo, line.width, line.height);
    cairo_stroke(cairo);
}

void tw_axis_draw(struct tw_canvas *canvas, cairo_t *cairo, cairo_rectangle_t plot, double margin,
                  double from_ns, double to_ns)
{
    const double bottom = plot.y + plot.height;
    stroke_line(canvas, cairo, (cairo_rectangle_t){plot.x, bottom, plot.width, 0}, style.colour);
    if (to_ns <= from_ns)
        return;
    const struct scale scale = choose_scale(canvas, plot.width, from_ns, to_ns);
    const double first = ceil(from_ns / scale.step_ns - 1e-9);
    for (int i = 0; i < plot.width; i++) {
        const double ns = (first + i) * scale.step_ns + 0.0;
        const double x = plot.x + (ns - from_ns) / (to_ns - from_ns) * plot.width;
        if (x > plot.x + plot.width + 0.01)
            break;
        stroke_line(canvas, cairo, (cairo_rectangle_t){x, plot.y, 0, plot.height}, 0xDDDDDD);
        stroke_line(canvas, cairo, (cairo_rectangle_t){x, bottom, 0, 4}, style.colour);
        const struct tw_label label = spell(&scale, ns);
        const double half = tw_canvas_text_width(canvas, label.text, style) / 2;
        if (x - half > 0 && x + half < plot.x + plot.width + margin)
            tw_canvas_text(canvas, x, bottom + 12, label.text, style);
    }
    char title[32];
    snprintf(title, sizeof title, "Time (%s)", scale.unit);
    tw_canvas_text(canvas, plot.x + plot.width / 2, bottom + 27, title, style);
}
