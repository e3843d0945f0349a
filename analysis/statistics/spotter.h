/* A measure's worker: it goes through a location's events, and picks out those that count. */
#ifndef TW_ANALYSIS_STATISTICS_SPOTTER_H
#define TW_ANALYSIS_STATISTICS_SPOTTER_H

#include "analysis/statistics/measure.h"

/* Fails if one of the measure's expressions is wrong. */
bool tw_spotter_check(const struct tw_event_measure *measure, struct tw_error *error);

struct tw_observer tw_spotter_observer(struct tw_event_measure *measure);

#endif
