/* What a trace's counters did: the range of each, and how much a running total grew in each
 * activity at whose begin and end it was sampled. */
#ifndef TW_ANALYSIS_STATISTICS_COUNTERS_H
#define TW_ANALYSIS_STATISTICS_COUNTERS_H

#include "analysis/pass/pass.h"
#include "analysis/statistics/groups.h"
#include "base/json.h"

struct tw_counter {
    const char *name; /* the trace's */
    uint64_t samples;
    double least;
    double most;
    double sum;
};

struct tw_growth {
    const char *activity;
    const char *counter;
    uint64_t instances; /* with both samples, and not inside another of the activity's */
    double total;
};

struct tw_counters {
    const struct tw_catalog *catalog;
    struct tw_groups groups; /* during the pass: a counter, or an activity below one */
    TW_VECTOR(struct tw_counter) counters; /* by name; without the running totals */
    TW_VECTOR(struct tw_growth) growths;   /* by activity, then by counter */
};

/* Adds an observer, if the trace has any counter. */
bool tw_counters_start(struct tw_counters *counters, struct tw_pass *pass, struct tw_error *error);
bool tw_counters_finish(struct tw_counters *counters, struct tw_error *error);
void tw_counters_free(struct tw_counters *counters);

/* Adds the keys "counters" and "growth" to an open object. */
void tw_counters_write_json(const struct tw_counters *counters, struct tw_json *json);
bool tw_counters_write_tables(const struct tw_counters *counters, FILE *file,
                              struct tw_error *error);

#endif
