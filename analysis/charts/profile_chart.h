/* The charts of a profile. They take all of the pass's trace: for a window, the caller selects it
 * with TW_CUT_SHADOWED, and the chart's window only names it. */
#ifndef TW_ANALYSIS_CHARTS_PROFILE_CHART_H
#define TW_ANALYSIS_CHARTS_PROFILE_CHART_H

#include "analysis/charts/chart.h"

enum {
    TW_CHART_DEPTH_MAX = 800,
    TW_CHART_TOP_MAX = 100,
};

enum tw_profile_chart_kind {
    TW_FLAME_GRAPH,
    TW_CALL_GRAPH,
    TW_HISTOGRAMS,
};

enum tw_duration_scale {
    TW_SCALE_SUITABLE, /* logarithmic for durations that are far apart */
    TW_SCALE_LINEAR,
    TW_SCALE_LOGARITHMIC,
};

struct tw_profile_chart_settings {
    struct tw_chart_settings chart;
    enum tw_profile_chart_kind kind;
    /* These may be 0, for what suits the kind. */
    unsigned depth; /* of the graphs: a deeper call is a part of its caller */
    unsigned top;   /* the most activities in a call graph, or with a histogram */
    enum tw_duration_scale scale;
};

struct tw_profile_chart;

struct tw_profile_chart *tw_profile_chart_start(struct tw_pass *pass,
                                                const struct tw_profile_chart_settings *settings,
                                                struct tw_error *error);
bool tw_profile_chart_draw(struct tw_profile_chart *chart, struct tw_error *error);
void tw_profile_chart_free(struct tw_profile_chart *chart);

#endif
