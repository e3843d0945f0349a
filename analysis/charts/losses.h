/* Finds the gaps that touch a window, so that every chart can tell of them. */
#ifndef TW_ANALYSIS_CHARTS_LOSSES_H
#define TW_ANALYSIS_CHARTS_LOSSES_H

#include "analysis/pass/pass.h"

enum {
    TW_LOSS_SLOTS = 400
};

/* Zeroed, it is ready. It must stay in place during the pass. */
struct tw_losses {
    const struct tw_trace *trace;
    struct tw_window window;
    uint64_t gaps;
    TW_VECTOR(bool) is_touched;  /* by location */
    bool has_gap[TW_LOSS_SLOTS]; /* by equal parts of the window */
};

bool tw_losses_start(struct tw_losses *losses, struct tw_pass *pass, struct tw_window window,
                     struct tw_error *error);
size_t tw_losses_count_locations(const struct tw_losses *losses);
void tw_losses_free(struct tw_losses *losses);

#endif
