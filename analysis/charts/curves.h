/* What counters did in each column of a chart, over all locations. A sample holds until the next
 * one or a gap. A running total is shown as its growth per second between two samples. */
#ifndef TW_ANALYSIS_CHARTS_CURVES_H
#define TW_ANALYSIS_CHARTS_CURVES_H

#include "analysis/charts/ruler.h"
#include "analysis/pass/pass.h"

enum {
    TW_CURVES_MAX = 32
};

struct tw_curve_column {
    double least;
    double most;
    double weighted; /* the sum of each value times the columns for which it held */
    double weight;   /* 0 if there was none */
};

struct tw_curve {
    uint32_t name;
    bool is_rate;
    struct tw_curve_column *columns; /* NULL if it has no value in the window */
};

/* It must stay in place during the pass. */
struct tw_curves {
    /* Set by the caller; the rest is zeroed. */
    struct tw_ruler ruler;
    const char *pattern;
    bool reads_all; /* so as to know the samples far outside the window too */

    struct tw_curve items[TW_CURVES_MAX]; /* the first by name */
    size_t count;
    size_t unread; /* those that had no room */

    const struct tw_trace *trace;
    TW_VECTOR(uint32_t) curve_of; /* by name: its number plus one, or 0 */
};

/* Chooses the counters. There may be none. */
bool tw_curves_choose(struct tw_curves *curves, const struct tw_trace *trace,
                      struct tw_error *error);
bool tw_curves_start(struct tw_curves *curves, struct tw_pass *pass, struct tw_error *error);
void tw_curves_free(struct tw_curves *curves);

#endif
