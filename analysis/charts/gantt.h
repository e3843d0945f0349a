/* Draws a trace as a Gantt chart: a row for each location, over one time axis. */
#ifndef TW_ANALYSIS_CHARTS_GANTT_H
#define TW_ANALYSIS_CHARTS_GANTT_H

#include "analysis/charts/chart_file.h"

enum {
    TW_GANTT_WIDTH_MIN = 240,
    TW_GANTT_WIDTH_DEFAULT = 840,
    TW_GANTT_HEIGHT_MIN = 30,
    TW_GANTT_HEIGHT_DEFAULT = 900,
    TW_GANTT_SIDE_MAX = 14000,
    TW_GANTT_DEPTH_MAX = 64,
};

struct tw_gantt_settings {
    const char *path;
    const char *title; /* NULL for the recorded command; empty for none */
    struct tw_window window;
    unsigned width;  /* in points */
    unsigned height; /* the most that the rows may take */
    bool no_footer;
    unsigned depth;            /* lanes for each location; 0 to suit their number */
    struct tw_chart_file file; /* gives the order of the key, and a title if there is none */
};

bool tw_gantt_draw(struct tw_trace *trace, const struct tw_gantt_settings *settings,
                   struct tw_error *error);

#endif
