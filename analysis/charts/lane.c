#include "analysis/charts/lane.h"

#include <math.h>

static const double own_bar_columns = 1.5;

static void count_area(struct tw_lane *lane, uint32_t paint, double columns)
{
    if (lane->usages) {
        lane->usages[paint].area += (double)(int64_t)(columns * TW_AREA_UNITS + 1);
        lane->usages[paint].has_bars = true;
    }
}

/* A share and its paint in one number, which sorts by the share. A gap is never among the others.
 */
static uint64_t key_of(uint32_t paint, double columns)
{
    const uint64_t share = (uint64_t)(int64_t)(columns * 0x1p24) + 1;
    return (paint == TW_PAINT_GAP ? UINT32_MAX : share) << 32 | paint;
}

/* Leaves only the largest shares in the list, and sums the rest as others. The keys sink through
 * the ranks without a branch, since their order cannot be guessed. */
static void keep_largest(struct tw_lane *lane)
{
    uint32_t *paints = lane->summed.items;
    double *sums = lane->sums.items;
    uint64_t ranks[TW_SHARES_MAX] = {0};
    double others = 0;
    for (size_t i = 0; i < lane->summed.count; i++) {
        uint64_t key = key_of(paints[i], sums[paints[i]]);
#pragma GCC unroll 8
        for (size_t rank = 0; rank < TW_SHARES_MAX; rank++) {
            const uint64_t held = ranks[rank];
            ranks[rank] = TW_MAX(held, key);
            key = TW_MIN(held, key);
        }
        /* What falls out is no key at first, and so stands for the others, which have no sum yet.
         */
        others += sums[(uint32_t)key];
        sums[(uint32_t)key] = 0;
    }
    for (size_t rank = 0; rank < TW_SHARES_MAX; rank++)
        paints[rank] = (uint32_t)ranks[rank];
    sums[TW_PAINT_OTHER] = others;
    paints[TW_SHARES_MAX] = TW_PAINT_OTHER;
    lane->summed.count = TW_SHARES_MAX + 1;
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
    if (lane->summed.count > TW_SHARES_MAX)
        keep_largest(lane);
    const size_t shares = lane->summed.count;
    sort_paints(lane->summed.items, shares);
    double total = 0;
    for (size_t i = 0; i < shares; i++)
        total += lane->sums.items[lane->summed.items[i]];
    const double steps_per_column = TW_BAR_STEPS / TW_MAX(lane->right - lane->left, total);
    struct tw_bar column[TW_SHARES_MAX + 1];
    size_t count = 0;
    double filled = 0;
    uint8_t top = 0;
    for (size_t i = 0; i < shares; i++) {
        const uint32_t paint = lane->summed.items[i];
        filled += lane->sums.items[paint];
        lane->sums.items[paint] = 0;
        uint8_t bottom = (uint8_t)floor(filled * steps_per_column + 0.5);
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
    if (TW_RESERVE(&lane->summed, (size_t)paint + 2) && TW_EXTEND(&lane->sums, (size_t)paint + 1))
        tw_lane_sum(lane, left, right, paint);
    else
        lane->bars->failed = true;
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
