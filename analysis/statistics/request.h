/* What a user asks of 'tickwire stats': its options as they were typed, and their meaning. */
#ifndef TW_ANALYSIS_STATISTICS_REQUEST_H
#define TW_ANALYSIS_STATISTICS_REQUEST_H

#include "analysis/statistics/measure.h"
#include "analysis/statistics/profile.h"

/* Each is NULL if it was not given. */
struct tw_stats_wishes {
    const char *csv;
    const char *json;
    const char *by;
    const char *depth;
    const char *sort;
    const char *limit;
    const char *percentiles;
    const char *histogram;
    const char *imbalance;
    const char *of;
    const char *conditions[TW_MEASURE_KINDS][2]; /* as tw_measure_options */
    const char *value;
    const char *match;
    const char *interval;
    const char *across;
};

struct tw_stats_request {
    struct tw_listing_settings listing;
    bool is_measure;
    struct tw_profile_settings profile;
    struct tw_measure_settings measure; /* but for its window */
};

bool tw_stats_request_read(struct tw_stats_request *request, const struct tw_stats_wishes *wishes,
                           struct tw_error *error);

#endif
