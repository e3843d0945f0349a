/* Keeps what a measure sights on each location in its spill, and gives it to a meter in global
 * order afterwards. */
#ifndef TW_ANALYSIS_STATISTICS_SIGHTINGS_H
#define TW_ANALYSIS_STATISTICS_SIGHTINGS_H

#include "analysis/statistics/meter.h"

/* One location's, whose groups are its own. Zeroed, it is at the location's start. */
struct tw_sighting_log {
    struct tw_buffer block;
    uint32_t told_groups;
    int64_t time;
};

/* Appends it to the block, behind the keys of any new groups. */
void tw_log_sighting(struct tw_sighting_log *log, const struct tw_event_measure *measure,
                     const struct tw_groups *groups, const struct tw_sighting *sighting);

/* Fills the measure's groups, one place after the other. */
bool tw_replay_sightings(struct tw_event_measure *measure, struct tw_error *error);

#endif
