/* Listens to the replay of a trace's waits, and keeps what a Gantt chart can show of its messages,
 * its waits and its critical path. */
#ifndef TW_ANALYSIS_CHARTS_OVERLAY_H
#define TW_ANALYSIS_CHARTS_OVERLAY_H

#include "analysis/charts/arrows.h"
#include "analysis/charts/mosaic.h"
#include "analysis/waits/waits.h"

/* A wait's paint is its pattern plus TW_PAINT_NAMES. */
struct tw_wait_row {
    struct tw_bars bars;
    struct tw_lane lane;
};

/* A stretch of the critical path, in columns. */
struct tw_path_step {
    double left;
    double right;
    uint32_t row;
};

struct tw_overlay {
    /* Set by the caller; the rest is zeroed. */
    struct tw_ruler ruler;
    size_t rows;
    const struct tw_mosaic *mosaic; /* the one that it lies over, or NULL */
    bool takes_messages;
    bool takes_waits;
    bool takes_path;

    TW_VECTOR(uint32_t) row_of; /* by location; TW_NONE for one that is not shown */
    struct tw_arrows arrows;
    TW_VECTOR(struct tw_wait_row) wait_rows;
    TW_VECTOR(float) wait_cells; /* instead, as the mosaic's: the locations that wait */
    double waited[TW_PATTERNS];  /* in ticks */
    TW_VECTOR(struct tw_path_step) path;

    struct tw_path_step brief; /* those of one column, on the row of the longest */
    double longest_brief;      /* 0 if there is none */
    bool is_path_thinned;
    bool has_failed;
};

/* Rows are found by the names of their locations, which are in the rows' order. */
bool tw_overlay_start(struct tw_overlay *overlay, const struct tw_catalog *whole,
                      const struct tw_catalog *shown, const uint32_t *order,
                      struct tw_error *error);
struct tw_wait_listener tw_overlay_listener(struct tw_overlay *overlay);
bool tw_overlay_finish(struct tw_overlay *overlay, struct tw_error *error);
void tw_overlay_free(struct tw_overlay *overlay);

/* Whether the mosaic's cell is among the share that stands for waiting. */
bool tw_overlay_cell_waits(const struct tw_overlay *overlay, size_t line, size_t column);

#endif
