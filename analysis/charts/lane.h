/* One strip of a chart: turns a run of slices of time into as few bars as a picture can show.
 *
 * A slice that is wide enough is a bar of its own, with its exact edges. Narrower ones are summed
 * for each column, and the column's height is shared out by their times. */
#ifndef TW_ANALYSIS_CHARTS_LANE_H
#define TW_ANALYSIS_CHARTS_LANE_H

#include "analysis/charts/paint.h"

enum {
    TW_BAR_STEPS = 16, /* of a lane's height */
    TW_SHARES_MAX = 5, /* names in one column; the rest count as TW_PAINT_OTHER */
    /* Areas are whole numbers of this part of a column, so that their sum is the same in any order.
     */
    TW_AREA_UNITS = 1024,
};

/* The lanes of a row: one for each level of nesting, and these two. */
enum {
    TW_LANES_MAX = 64,
    TW_LANE_HOLDS = TW_LANES_MAX,
    TW_LANE_MARKS,
    TW_LANE_COUNT,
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

/* Zeroed, with its first three set, it is ready. */
struct tw_lane {
    struct tw_bars *bars;
    struct tw_usage *usages; /* by paint; or NULL */
    uint8_t number;

    TW_VECTOR(double) sums;     /* by paint, for the column in hand */
    TW_VECTOR(uint32_t) summed; /* with room for one more than there are sums */
    double left;
    double right;
    double edge;     /* where the column in hand ends; 0 if there is none */
    size_t last_sum; /* where in bars the column before begins, and how many it has */
    size_t last_sum_count;
};

void tw_lane_add_slowly(struct tw_lane *lane, double left, double right, uint32_t paint);

/* For a slice in the column in hand, whose paint has a sum. Whether the paint is new to the column
 * is as good as random, so no branch depends on that. */
static inline void tw_lane_sum(struct tw_lane *lane, double left, double right, uint32_t paint)
{
    /* So that a slice of no length still has a share. */
    const double least_columns = 1e-9;
    const double sum = lane->sums.items[paint];
    lane->summed.items[lane->summed.count] = paint;
    lane->summed.count += !(sum > 0);
    lane->sums.items[paint] = sum + (right - left + least_columns);
    lane->right = right;
}

/* Slices come in order, and do not overlap. */
static inline void tw_lane_add(struct tw_lane *lane, double left, double right, uint32_t paint)
{
    if (right < lane->edge && paint < lane->sums.count)
        tw_lane_sum(lane, left, right, paint);
    else
        tw_lane_add_slowly(lane, left, right, paint);
}

/* Ends a row, and makes the lane ready for the next. */
void tw_lane_finish(struct tw_lane *lane);

void tw_lane_free(struct tw_lane *lane);

#endif
