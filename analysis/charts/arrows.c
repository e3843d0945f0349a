#include "analysis/charts/arrows.h"

enum {
    BANDS_MAX = 16,
    COLUMNS_PER_PLACE = 16,
    /* A narrow chart has room for fewer. */
    ARROWS_MIN = 100,
};

static size_t room_of(const struct tw_arrows *arrows)
{
    return TW_MIN(TW_MAX(arrows->ruler.columns * 3 / 5, ARROWS_MIN), TW_ARROWS_MAX);
}

static int compare_arrows(const void *left, const void *right)
{
    const struct tw_arrow *a = left;
    const struct tw_arrow *b = right;
    if (a->received - a->sent != b->received - b->sent)
        return TW_COMPARE(a->received - a->sent, b->received - b->sent);
    if (a->sent != b->sent)
        return TW_COMPARE(a->sent, b->sent);
    return a->from_row != b->from_row ? TW_COMPARE(a->from_row, b->from_row)
                                      : TW_COMPARE(a->to_row, b->to_row);
}

static size_t place_of(const struct tw_arrows *arrows, const struct tw_arrow *arrow)
{
    const size_t columns = arrows->ruler.columns;
    const size_t bands = TW_MIN(arrows->rows, BANDS_MAX);
    const size_t stretches = TW_MIN(room_of(arrows) / bands, columns / COLUMNS_PER_PLACE + 1);
    return arrow->from_row * bands / arrows->rows * stretches +
           tw_ruler_column(&arrows->ruler, arrow->sent) * stretches / columns;
}

void tw_arrows_offer(struct tw_arrows *arrows, struct tw_arrow arrow)
{
    if (!tw_window_meets(arrows->ruler.window, TW_MIN(arrow.sent, arrow.received),
                         TW_MAX(arrow.sent, arrow.received)))
        return;
    if (arrows->offered < TW_ARROWS_MAX)
        arrows->items[arrows->offered] = arrow;
    arrows->offered++;
    const size_t place = place_of(arrows, &arrow);
    if (!arrows->has_slowest[place] || compare_arrows(&arrow, &arrows->slowest[place]) > 0)
        arrows->slowest[place] = arrow;
    arrows->has_slowest[place] = true;
}

void tw_arrows_finish(struct tw_arrows *arrows)
{
    const bool has_all = arrows->offered <= room_of(arrows);
    arrows->count = has_all ? arrows->offered : 0;
    for (size_t i = 0; i < TW_ARROWS_MAX && !has_all; i++) {
        if (arrows->has_slowest[i])
            arrows->items[arrows->count++] = arrows->slowest[i];
    }
    qsort(arrows->items, arrows->count, sizeof *arrows->items, compare_arrows);
}
