/* What a patch of a chart stands for, and how much of the chart each such thing takes. */
#ifndef TW_ANALYSIS_CHARTS_PAINT_H
#define TW_ANALYSIS_CHARTS_PAINT_H

#include "base/vector.h"

#include <stdint.h>

/* An activity's or a mark's paint is its name's number plus TW_PAINT_NAMES. */
enum tw_paint {
    TW_PAINT_OTHER,
    TW_PAINT_GAP,
    TW_PAINT_HOLD,
    TW_PAINT_NAMES,
};

struct tw_usage {
    double area;   /* above zero for all that occurs, however briefly */
    float longest; /* of its bars that stand alone */
    bool is_mark;  /* it occurs as marks */
    bool has_bars;
};

/* By paint. */
struct tw_usages {
    struct tw_usage *items;
    size_t count;
    size_t capacity;
};

#endif
