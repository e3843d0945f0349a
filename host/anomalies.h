/* Everything irregular in a measurement that is not a gap bumps one of these counters. Those that
 * are not zero are stored in the trace and told to the user. */
#ifndef TW_HOST_ANOMALIES_H
#define TW_HOST_ANOMALIES_H

#include <stdbool.h>
#include <stdint.h>

/* Agents send the counts in this order, so a new one goes last. */
enum tw_anomaly {
    TW_ANOMALY_LINK_DAMAGE,
    TW_ANOMALY_BAD_MARK,
    TW_ANOMALY_HOLDOVER,
    TW_ANOMALY_TICK_RESTART,
    TW_ANOMALY_LATE_JOIN,
    TW_ANOMALY_UNPLUGGED,
    TW_ANOMALY_UNDESCRIBED,
    TW_ANOMALY_OTHER_BUILD,
    TW_ANOMALY_NO_MPI_WRAPPER,
    TW_ANOMALY_NO_OPENMP_WRAPPER,
    TW_ANOMALY_GOMP,
    TW_ANOMALY_NO_ROOM,
    TW_ANOMALY_OTHER_VERSION,
    TW_ANOMALY_STILL_RUNNING,
    TW_ANOMALY_NO_PINS,
    TW_ANOMALY_SHUT_OUT,
    TW_ANOMALY_STRAY_EVENT,
    TW_ANOMALY_SILENT_PORT,
    TW_ANOMALY_NO_COUNTER,
    TW_ANOMALY_COUNTER_FAILED,
    TW_ANOMALY_UNCOUNTED,
    TW_ANOMALY_LOST_AGENT,
    TW_ANOMALY_MISSING_RANK,
    TW_ANOMALY_TURNED_AWAY,
    TW_ANOMALY_RESUMED,
    TW_ANOMALY_CLOCK_JUMP,
    TW_ANOMALY_NO_TIME_DEVICE,
    TW_ANOMALY_BAD_TIME_DEVICE,
    TW_ANOMALY_OTHER_WIRE,
    TW_ANOMALY_UNBOUNDED,
    TW_ANOMALY_NO_BACKLOG_FILE,
    TW_ANOMALY_WATCHDOG,
    TW_ANOMALY_DEEP_OPENMP,
    TW_ANOMALY_HIGH_DESCRIPTOR,
    TW_ANOMALIES,
};

struct tw_anomalies {
    uint64_t counts[TW_ANOMALIES];
    char no_pins_cause[512]; /* of the first */
};

struct tw_anomaly_kind {
    const char *key;
    const char *meaning;
    bool loses_events; /* without a gap to show for it */
};

extern const struct tw_anomaly_kind tw_anomaly_kinds[TW_ANOMALIES];

#endif
