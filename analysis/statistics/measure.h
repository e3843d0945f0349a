/* The five measures of SIMPLE, on any events that expressions choose. A measure observes
 * a pass, and comes out the same however threads and ranks share the locations. */
#ifndef TW_ANALYSIS_STATISTICS_MEASURE_H
#define TW_ANALYSIS_STATISTICS_MEASURE_H

#include "analysis/pass/pass.h"
#include "analysis/statistics/activity.h"
#include "analysis/statistics/listing.h"

enum tw_measure_kind {
    TW_MEASURE_FREQUENCY, /* how often the first condition is met */
    TW_MEASURE_DISTANCE,  /* from each event that meets it to the next */
    TW_MEASURE_DURATION,  /* from each that meets the first to the next that meets the second */
    TW_MEASURE_LEVEL,     /* which the first raises by one, and the second lowers */
    TW_MEASURE_VALUE,     /* of an expression, where the first is met or there is none */
    TW_MEASURE_KINDS,
};

/* The texts outlive the measure. */
struct tw_measure_settings {
    enum tw_measure_kind kind;
    const char *conditions[2];
    const char *expression; /* the value; for a duration, what its two events share, or NULL */
    struct tw_grouping grouping;
    bool is_across;              /* a place's locations are taken together, in global order */
    struct tw_duration interval; /* in which a frequency is counted; zeroed for a round one */
    struct tw_window window;     /* to which the trace has been cut */
    enum tw_figure order;        /* from the count up to the max, or none */
};

/* The options that give the conditions, for messages. */
extern const char *const tw_measure_options[TW_MEASURE_KINDS][2];

/* What a measure found in one group. Times are in ticks. */
struct tw_measured {
    struct tw_spread values; /* events in an interval, times, or numbers; none for a level */
    uint64_t events;         /* that met the first condition; for a level, either */
    uint64_t unfinished;     /* durations that never ended */
    uint64_t cut;            /* times that are left out, since a gap lies in them */
    uint64_t uncertain;      /* pairs of events whose order the clock error leaves open */
    uint64_t clock_error;    /* the largest bound on a time between two locations */
    tw_wide time;            /* in a group below a level's own: spent at one level */

    /* Known when the measure is finished. */
    bool near_gap;
    const struct tw_stay *stays; /* the lowest level first */
    size_t stay_count;
};

struct tw_stay {
    uint32_t group;
    int32_t level;
    tw_wide time;
};

/* Zeroed, it can be freed. It must not move between start and finish. */
struct tw_event_measure {
    struct tw_measure_settings settings;
    struct tw_trace *trace;
    struct tw_window span; /* the time that rates are of */
    int64_t interval;
    uint32_t *places;
    struct tw_spill *spill; /* by location, if events are put in global order */

    struct tw_groups groups; /* of struct tw_measured */
    struct tw_renumbering order;
    TW_VECTOR(struct tw_stay) stays;
};

bool tw_measure_start(struct tw_event_measure *measure, struct tw_pass *pass,
                      const struct tw_measure_settings *settings, struct tw_error *error);
bool tw_measure_finish(struct tw_event_measure *measure, struct tw_error *error);
void tw_measure_free(struct tw_event_measure *measure);

/* Of the values; of a level, weighted by time. The count is of events. NaN if there is none. */
double tw_measure_figure(const struct tw_measured *measured, enum tw_figure figure);
double tw_measure_percentile(const struct tw_measured *measured, double percent);

bool tw_measure_write(const struct tw_event_measure *measure,
                      const struct tw_listing_settings *settings, FILE *file,
                      struct tw_error *error);

#endif
