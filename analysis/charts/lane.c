#include "analysis/charts/lane.h"

#include <math.h>

static const double own_bar_columns = 1.5;
/* So that a slice of no length still has a share. */
static const double least_columns = 1e-9;

static void count_area(struct tw_lane *lane, uint32_t paint, double columns)
{
    if (lane->usages) {
        lane->usages[paint].area += (double)(int64_t)(columns * TW_AREA_UNITS + 1);
        lane->usages[paint].has_bars = true;
    }
}

/* A gap is never among the others. */
static bool outweighs(const double *sums, uint32_t paint, uint32_t other)
{
    return other != TW_PAINT_GAP && (paint == TW_PAINT_GAP || sums[paint] > sums[other]);
}

/* Moves the largest shares to the front, and sums the rest behind them. Returns their number. */
static size_t keep_largest(struct tw_lane *lane)
{
    uint32_t *paints = lane->summed.items;
    double *sums = lane->sums.items;
    if (lane->summed.count <= TW_SHARES_MAX)
        return lane->summed.count;
    for (size_t i = 1; i < lane->summed.count; i++) {
        const uint32_t paint = paints[i];
        size_t place = TW_MIN(i, TW_SHARES_MAX);
        paints[i] = paints[place];
        for (; place > 0 && outweighs(sums, paint, paints[place - 1]); place--)
            paints[place] = paints[place - 1];
        paints[place] = paint;
    }
    double others = 0;
    for (size_t i = TW_SHARES_MAX; i < lane->summed.count; i++) {
        others += sums[paints[i]];
        sums[paints[i]] = 0;
    }
    sums[TW_PAINT_OTHER] = others;
    paints[TW_SHARES_MAX] = TW_PAINT_OTHER;
    return TW_SHARES_MAX + 1;
}

static void sort_paints(uint32_t *paints, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const uint32_t paint = paints[i];
        size_t place = i;
        for (; place > 0 && paint < paints[place - 1]; place--)
            paints[place] = paints[place - 1];
        paints[place] = paint;
    }
}

/* A column that looks like the one before widens that one's bars instead. */
static bool extend_last(struct tw_lane *lane, const struct tw_bar *column, size_t count)
{
    if (count != lane->last_sum_count || count == 0)
        return false;
    struct tw_bar *last = lane->bars->items + lane->last_sum;
    for (size_t i = 0; i < count; i++) {
        if (last[i].paint != column[i].paint || last[i].bottom != column[i].bottom ||
            column[i].left - last[i].right > 0.05F)
            return false;
    }
    for (size_t i = 0; i < count; i++)
        last[i].right = column[i].right;
    return true;
}

static void end_column(struct tw_lane *lane)
{
    if (lane->summed.count == 0)
        return;
    for (size_t i = 0; i < lane->summed.count; i++)
        count_area(lane, lane->summed.items[i], lane->sums.items[lane->summed.items[i]]);
    const size_t shares = keep_largest(lane);
    sort_paints(lane->summed.items, shares);
    double total = 0;
    for (size_t i = 0; i < shares; i++)
        total += lane->sums.items[lane->summed.items[i]];
    const double span = TW_MAX(lane->right - lane->left, total);
    struct tw_bar column[TW_SHARES_MAX + 1];
    size_t count = 0;
    double filled = 0;
    uint8_t top = 0;
    for (size_t i = 0; i < shares; i++) {
        const uint32_t paint = lane->summed.items[i];
        filled += lane->sums.items[paint];
        lane->sums.items[paint] = 0;
        uint8_t bottom = (uint8_t)floor(filled / span * TW_BAR_STEPS + 0.5);
        /* A gap always shows, and so does a column that is all but empty. */
        if (bottom <= top && (paint == TW_PAINT_GAP || (i + 1 == shares && top == 0)))
            bottom = (uint8_t)TW_MIN(top + 1, TW_BAR_STEPS);
        if (paint == TW_PAINT_GAP && bottom == top)
            top--;
        if (paint == TW_PAINT_OTHER && bottom > top)
            count_area(lane, paint, 0);
        if (bottom > top)
            column[count++] = (struct tw_bar){
                (float)lane->left, (float)lane->right, paint, lane->number, top, bottom, true};
        top = TW_MAX(top, bottom);
    }
    lane->summed.count = 0;
    lane->edge = 0;
    if (extend_last(lane, column, count))
        return;
    lane->last_sum = lane->bars->count;
    for (size_t i = 0; i < count; i++)
        lane->bars->failed |= !TW_PUSH(lane->bars, column[i]);
    lane->last_sum_count = lane->bars->failed ? 0 : count;
}

static void add_to_column(struct tw_lane *lane, double left, double right, uint32_t paint)
{
    if (left >= lane->edge) {
        end_column(lane);
        lane->left = left;
        lane->edge = floor(left) + 1;
    }
    if (!TW_EXTEND(&lane->sums, (size_t)paint + 1) ||
        (lane->sums.items[paint] == 0 && !TW_PUSH(&lane->summed, paint))) {
        lane->bars->failed = true;
        return;
    }
    lane->sums.items[paint] += TW_MAX(right - left, least_columns);
    lane->right = right;
}

void tw_lane_add_slowly(struct tw_lane *lane, double left, double right, uint32_t paint)
{
    if (right - left >= own_bar_columns) {
        end_column(lane);
        const struct tw_bar bar = {(float)left, (float)right, paint, lane->number,
                                   0,           TW_BAR_STEPS, false};
        lane->bars->failed |= !TW_PUSH(lane->bars, bar);
        count_area(lane, paint, right - left);
        if (lane->usages)
            lane->usages[paint].longest = TW_MAX(lane->usages[paint].longest, bar.right - bar.left);
        return;
    }
    while (right > floor(left) + 1) {
        const double edge = floor(left) + 1;
        add_to_column(lane, left, edge, paint);
        left = edge;
    }
    add_to_column(lane, left, right, paint);
}

void tw_lane_finish(struct tw_lane *lane)
{
    end_column(lane);
    lane->last_sum_count = 0;
}

void tw_lane_free(struct tw_lane *lane)
{
    TW_FREE(&lane->sums);
    TW_FREE(&lane->summed);
}
