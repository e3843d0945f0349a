/* What every chart is told. Each kind has three functions: start adds its observers to a pass, draw
 * follows the pass, and free takes NULL too. The caller keeps the texts and the pass's trace. */
#ifndef TW_ANALYSIS_CHARTS_CHART_H
#define TW_ANALYSIS_CHARTS_CHART_H

#include "analysis/pass/pass.h"

enum {
    TW_CHART_WIDTH_MIN = 240,
    TW_CHART_WIDTH_DEFAULT = 840,
    TW_CHART_HEIGHT_MIN = 30,
    TW_CHART_SIDE_MAX = 14000,
};

struct tw_chart_settings {
    const char *path;      /* its ending chooses the format */
    struct tw_buffer *svg; /* without a path: gets an element that can stand among others in HTML */
    const char *title;     /* NULL for the recorded command; empty for none */
    struct tw_window window;
    unsigned width;  /* in points; 0 for the default */
    unsigned height; /* the most that the plot may take; 0 for the kind's default */
    bool no_footer;
};

#endif
