/* Chooses the messages that a chart draws: all if they are few, and else the slowest of those that
 * leave from about the same place. The choice does not depend on the order in which they come. */
#ifndef TW_ANALYSIS_CHARTS_ARROWS_H
#define TW_ANALYSIS_CHARTS_ARROWS_H

#include "analysis/charts/ruler.h"

enum {
    TW_ARROWS_MAX = 400
};

struct tw_arrow {
    int64_t sent;
    int64_t received;
    uint32_t from_row;
    uint32_t to_row;
};

/* Zeroed, with its first two set, it is ready. */
struct tw_arrows {
    struct tw_ruler ruler;
    size_t rows;

    uint64_t offered; /* that touch the window */
    size_t count;     /* once it is finished */
    struct tw_arrow items[TW_ARROWS_MAX];

    struct tw_arrow slowest[TW_ARROWS_MAX]; /* by place */
    bool has_slowest[TW_ARROWS_MAX];
};

void tw_arrows_offer(struct tw_arrows *arrows, struct tw_arrow arrow);
void tw_arrows_finish(struct tw_arrows *arrows);

#endif
