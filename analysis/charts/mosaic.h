/* The rows of a Gantt chart that has more locations than room: a grid of cells with a paint each.
 *
 * Locations that share a line take turns in its cells, and so do the activities that share a
 * column, so that each has as many cells as its share of the time. That would thin out what is long
 * but rare, so those bars are kept whole, to be drawn over the grid. A gap takes every cell that it
 * touches. */
#ifndef TW_ANALYSIS_CHARTS_MOSAIC_H
#define TW_ANALYSIS_CHARTS_MOSAIC_H

#include "analysis/charts/lane.h"
#include "base/interner.h"

struct tw_rare_bar {
    struct tw_bar bar;
    uint32_t row;
};

/* The bars of one paint and of about one length. */
struct tw_bar_class {
    uint32_t paint;
    uint32_t length_class;
    size_t count;
    TW_VECTOR(struct tw_rare_bar) bars; /* none, once there are too many to be rare */
};

struct tw_mosaic {
    size_t rows; /* a row is a location, in the order to show them */
    size_t lines;
    size_t columns;
    size_t rows_per_line; /* one of these two is 1 */
    size_t lines_per_row;
    uint32_t *cells; /* line by line; TW_NONE where there is nothing */

    TW_VECTOR(struct tw_rare_bar) rare; /* once it is finished; the rarest come last */
    bool drops_marks;

    struct tw_interner class_keys;
    TW_VECTOR(struct tw_bar_class) classes;
};

/* These three are false when memory runs out. The result does not depend on the order of rows. */
bool tw_mosaic_start(struct tw_mosaic *mosaic, size_t rows, size_t lines_max, size_t columns);
bool tw_mosaic_add_row(struct tw_mosaic *mosaic, size_t row, const struct tw_bars *bars);
bool tw_mosaic_finish(struct tw_mosaic *mosaic);

void tw_mosaic_free(struct tw_mosaic *mosaic);

/* The first line of the row. */
static inline size_t tw_mosaic_line(const struct tw_mosaic *mosaic, size_t row)
{
    return row * mosaic->lines_per_row / mosaic->rows_per_line;
}

/* How many rows the line has. */
static inline size_t tw_mosaic_members(const struct tw_mosaic *mosaic, size_t line)
{
    const size_t first = line / mosaic->lines_per_row * mosaic->rows_per_line;
    return TW_MIN(mosaic->rows_per_line, mosaic->rows - first);
}

/* From 0 to below 1, and spread evenly over any patch of cells. */
double tw_mosaic_threshold(size_t line, size_t column);

#endif
