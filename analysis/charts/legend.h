/* Chooses a timeline's colours, and draws the key to them.
 *
 * The activities that cover the most area get a colour each; the rest share a grey. A name asks
 * for the same colour in every chart, and gets another only if that one is taken. Where a trace has
 * no more names than colours, all of them ask, so that every window of it agrees. */
#ifndef TW_ANALYSIS_CHARTS_LEGEND_H
#define TW_ANALYSIS_CHARTS_LEGEND_H

#include "analysis/charts/canvas.h"
#include "analysis/charts/chart_file.h"
#include "analysis/charts/timeline.h"

enum {
    TW_PALETTE_COLOURS = 10,
    TW_LEGEND_ENTRIES_MAX = TW_PALETTE_COLOURS + TW_PAINT_NAMES,
};

struct tw_legend_entry {
    uint32_t paint;
    uint32_t colour;
    const char *label;
    bool is_mark;
    uint32_t rank; /* set by tw_legend_order */
    double x;      /* set by tw_legend_lay_out */
    double y;
};

struct tw_legend {
    struct tw_legend_entry entries[TW_LEGEND_ENTRIES_MAX];
    size_t count;
    size_t first_special; /* entries from here on are not single activities */
};

/* False when memory runs out. */
bool tw_legend_choose(struct tw_legend *legend, const struct tw_timeline *timeline,
                      const struct tw_catalog *catalog);

/* Puts the activities in the file's order, which also says what colour each asks for. */
void tw_legend_order(struct tw_legend *legend, const struct tw_chart_file *file);

/* The entry that bars of this paint belong to. */
size_t tw_legend_find(const struct tw_legend *legend, uint32_t paint);

/* Returns the height. */
double tw_legend_lay_out(struct tw_legend *legend, struct tw_canvas *canvas, double width);
void tw_legend_draw(const struct tw_legend *legend, struct tw_canvas *canvas, cairo_t *cairo,
                    double left, double top);

/* Shapes that the chart and its key share. */
void tw_draw_mark(struct tw_canvas *canvas, cairo_t *cairo, double x, double top, uint32_t colour);
void tw_draw_hatching(struct tw_canvas *canvas, cairo_t *cairo, cairo_rectangle_t area);

/* Black or white, whichever reads better on the colour. */
uint32_t tw_ink_on(uint32_t colour);

#endif
