/* One strip of a chart: turns a run of slices of time into as few bars as a picture can show.
 *
 * A slice that is wide enough is a bar of its own, with its exact edges. Narrower ones are summed
 * for each column, and the column's height is shared out by their times. */
#ifndef TW_ANALYSIS_CHARTS_LANE_H
#define TW_ANALYSIS_CHARTS_LANE_H

#include "base/vector.h"

#include <stdint.h>

enum {
    TW_BAR_STEPS = 16, /* of a lane's height */
    TW_SHARES_MAX = 5, /* names in one column; the rest count as TW_PAINT_OTHER */
};

/* What a bar shows. An activity's or a mark's paint is its name's number plus TW_PAINT_NAMES. */
enum tw_paint {
    TW_PAINT_OTHER,
    TW_PAINT_GAP,
    TW_PAINT_HOLD,
    TW_PAINT_NAMES,
};

struct tw_bar {
    float left; /* in columns */
    float right;
    uint32_t paint;
    uint8_t lane;
    uint8_t top; /* in steps */
    uint8_t bottom;
    bool is_sum;
};

struct tw_bars {
    struct tw_bar *items;
    size_t count;
    size_t capacity;
    bool failed;
};

/* Zeroed, with its first two set, it is ready. */
struct tw_lane {
    struct tw_bars *bars;
    uint8_t number;

    TW_VECTOR(double) sums; /* by paint, for the column in hand */
    TW_VECTOR(uint32_t) summed;
    double left;
    double right;
    size_t last_sum; /* where in bars the column before begins, and how many it has */
    size_t last_sum_count;
};

/* Slices come in order, and do not overlap. */
void tw_lane_add(struct tw_lane *lane, double left, double right, uint32_t paint);

/* Ends a row, and makes the lane ready for the next. */
void tw_lane_finish(struct tw_lane *lane);

void tw_lane_free(struct tw_lane *lane);

#endif
