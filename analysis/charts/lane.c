#include "analysis/charts/lane.h"

#include <math.h>

static const double own_bar_columns = 1.5;
/* So that a slice of no length still has a share. */
static const double least_columns = 1e-9;

static int compare_paints(const void *left, const void *right)
{
    return TW_COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

/* Moves the largest shares to the front, in the order of their paints, and returns their number. */
static size_t keep_largest(struct tw_lane *lane)
{
    uint32_t *paints = lane->summed.items;
    double *sums = lane->sums.items;
    size_t kept = TW_MIN(lane->summed.count, TW_SHARES_MAX);
    for (size_t i = 0; i < kept; i++) {
        for (size_t j = i + 1; j < lane->summed.count; j++) {
            const uint32_t paint = paints[j];
            if (sums[paint] > sums[paints[i]]) {
                paints[j] = paints[i];
                paints[i] = paint;
            }
        }
    }
    for (size_t i = kept; i < lane->summed.count; i++) {
        sums[TW_PAINT_OTHER] += sums[paints[i]];
        sums[paints[i]] = 0;
    }
    if (kept < lane->summed.count)
        paints[kept++] = TW_PAINT_OTHER;
    qsort(paints, kept, sizeof *paints, compare_paints);
    return kept;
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
    const size_t shares = keep_largest(lane);
    double total = 0;
    for (size_t i = 0; i < shares; i++)
        total += lane->sums.items[lane->summed.items[i]];
    const double span = fmax(lane->right - lane->left, total);
    struct tw_bar column[TW_SHARES_MAX + 1];
    size_t count = 0;
    double filled = 0;
    uint8_t top = 0;
    for (size_t i = 0; i < shares; i++) {
        const uint32_t paint = lane->summed.items[i];
        filled += lane->sums.items[paint];
        lane->sums.items[paint] = 0;
        uint8_t bottom = (uint8_t)lround(filled / span * TW_BAR_STEPS);
        /* A gap always shows, and so does a column that is all but empty. */
        if (bottom <= top && (paint == TW_PAINT_GAP || (i + 1 == shares && top == 0)))
            bottom = (uint8_t)TW_MIN(top + 1, TW_BAR_STEPS);
        if (bottom > top)
            column[count++] = (struct tw_bar){
                (float)lane->left, (float)lane->right, paint, lane->number, top, bottom, true};
        top = TW_MAX(top, bottom);
    }
    lane->summed.count = 0;
    if (extend_last(lane, column, count))
        return;
    lane->last_sum = lane->bars->count;
    for (size_t i = 0; i < count; i++)
        lane->bars->failed |= !TW_PUSH(lane->bars, column[i]);
    lane->last_sum_count = lane->bars->failed ? 0 : count;
}

static void add_to_column(struct tw_lane *lane, double left, double right, uint32_t paint)
{
    if (lane->summed.count > 0 && left >= floor(lane->left) + 1)
        end_column(lane);
    if (lane->summed.count == 0)
        lane->left = left;
    if (!TW_EXTEND(&lane->sums, (size_t)paint + 1) ||
        (lane->sums.items[paint] == 0 && !TW_PUSH(&lane->summed, paint))) {
        lane->bars->failed = true;
        return;
    }
    lane->sums.items[paint] += fmax(right - left, least_columns);
    lane->right = right;
}

void tw_lane_add(struct tw_lane *lane, double left, double right, uint32_t paint)
{
    if (right - left >= own_bar_columns) {
        end_column(lane);
        const struct tw_bar bar = {(float)left, (float)right, paint, lane->number,
                                   0,           TW_BAR_STEPS, false};
        lane->bars->failed |= !TW_PUSH(lane->bars, bar);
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
