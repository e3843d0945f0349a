/* Divides a window of time into the columns of a chart. */
#ifndef TW_ANALYSIS_CHARTS_RULER_H
#define TW_ANALYSIS_CHARTS_RULER_H

#include "tdl/reader.h"

struct tw_ruler {
    struct tw_window window;
    unsigned columns;
    double columns_per_tick;
};

/* The window must be longer than nothing. */
static inline struct tw_ruler tw_ruler_of(struct tw_window window, unsigned columns)
{
    return (struct tw_ruler){window, columns, columns / (double)(window.to - window.from)};
}

/* From 0 to the number of columns; a time outside the window is at its edge. */
static inline double tw_ruler_place(const struct tw_ruler *ruler, int64_t time)
{
    const struct tw_window window = ruler->window;
    const double place = (double)(TW_MIN(TW_MAX(time, window.from), window.to) - window.from) *
                         ruler->columns_per_tick;
    return TW_MIN(place, (double)ruler->columns);
}

static inline unsigned tw_ruler_column(const struct tw_ruler *ruler, int64_t time)
{
    const unsigned column = (unsigned)tw_ruler_place(ruler, time);
    return TW_MIN(column, ruler->columns - 1);
}

static inline bool tw_window_meets(struct tw_window window, int64_t from, int64_t to)
{
    return to >= window.from && from <= window.to;
}

#endif
