/* What a Gantt chart shows, before it has a size or colours: a row of bars for each location.
 *
 * A row has a lane for each level of nesting. Where there are more levels than lanes, the last
 * lane shows the innermost activity. */
#ifndef TW_ANALYSIS_CHARTS_TIMELINE_H
#define TW_ANALYSIS_CHARTS_TIMELINE_H

#include "analysis/charts/lane.h"
#include "tdl/reader.h"

enum {
    TW_LANES_MAX = 64,
    TW_LANE_HOLDS = TW_LANES_MAX,
    TW_LANE_MARKS,
    TW_LANE_COUNT,
};

struct tw_row {
    uint32_t location;
    unsigned lanes;
    size_t first_bar;
    size_t end_bar;
};

struct tw_usage {
    double area;      /* above zero for all that occurs, however briefly */
    bool has_bars;    /* else it occurs as marks only */
    double next_mark; /* the first column, counted over all rows, where one would show */
};

struct tw_timeline {
    /* Set by the caller. The window must be longer than nothing. */
    struct tw_window window;
    unsigned columns;
    unsigned lanes;

    TW_VECTOR(struct tw_row) rows; /* in the order to show them */
    struct tw_bars bars;
    TW_VECTOR(struct tw_usage) usages; /* by paint */
};

bool tw_timeline_build(struct tw_timeline *timeline, struct tw_trace *trace,
                       struct tw_error *error);
void tw_timeline_free(struct tw_timeline *timeline);

#endif
