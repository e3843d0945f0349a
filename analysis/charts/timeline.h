/* What a Gantt chart by location shows, before it has a size or colours: a row of bars for each
 * location, or else a mosaic of them all.
 *
 * A row has a lane for each level of nesting. Where there are more levels than lanes, the last
 * lane shows the innermost activity. */
#ifndef TW_ANALYSIS_CHARTS_TIMELINE_H
#define TW_ANALYSIS_CHARTS_TIMELINE_H

#include "analysis/charts/mosaic.h"
#include "analysis/charts/ruler.h"
#include "analysis/pass/pass.h"

#include <pthread.h>

struct tw_row {
    unsigned lanes; /* 0 for a location that only carries counters */
    struct tw_bars bars;
};

/* It must stay in place during the pass. */
struct tw_timeline {
    /* Set by the caller; the rest is zeroed. */
    struct tw_ruler ruler;
    unsigned lanes;
    size_t mosaic_lines;    /* the most that the mosaic may have; 0 for rows instead */
    const uint32_t *row_of; /* by location; NULL for the locations' own order */

    TW_VECTOR(struct tw_row) rows;
    struct tw_mosaic mosaic; /* the caller finishes it after the pass */
    struct tw_usages usages;

    const struct tw_trace *trace;
    pthread_mutex_t mosaic_lock;
};

bool tw_timeline_start(struct tw_timeline *timeline, struct tw_pass *pass, struct tw_error *error);
void tw_timeline_free(struct tw_timeline *timeline);

#endif
