/* Counts the gaps that touch a window, so that a chart without a time axis can tell of them. */
#ifndef TW_ANALYSIS_CHARTS_LOSSES_H
#define TW_ANALYSIS_CHARTS_LOSSES_H

#include "analysis/pass/pass.h"

/* Zeroed, it is ready. It must stay in place during the pass. */
struct tw_losses {
    const struct tw_trace *trace;
    struct tw_window window;
    uint64_t gaps;
    TW_VECTOR(bool) is_touched; /* by location */
};

bool tw_losses_start(struct tw_losses *losses, struct tw_pass *pass, struct tw_window window,
                     struct tw_error *error);
size_t tw_losses_count_locations(const struct tw_losses *losses);
void tw_losses_free(struct tw_losses *losses);

#endif
