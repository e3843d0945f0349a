/* Draws how many locations are in which activity, or kind of activity, over time. */
#ifndef TW_ANALYSIS_CHARTS_UTILISATION_H
#define TW_ANALYSIS_CHARTS_UTILISATION_H

#include "analysis/charts/chart.h"

enum tw_utilisation_by {
    TW_UTILISATION_SUITABLY, /* by kind, if the trace has calls of libraries */
    TW_UTILISATION_BY_ACTIVITY,
    TW_UTILISATION_BY_KIND, /* computing, MPI, threads, OpenMP or files */
};

struct tw_utilisation_settings {
    struct tw_chart_settings chart;
    enum tw_utilisation_by by;
    unsigned depth; /* deeper activities count as the one that they lie in; or 0 */
};

struct tw_utilisation;

struct tw_utilisation *tw_utilisation_start(struct tw_pass *pass,
                                            const struct tw_utilisation_settings *settings,
                                            struct tw_error *error);
bool tw_utilisation_draw(struct tw_utilisation *utilisation, struct tw_error *error);
void tw_utilisation_free(struct tw_utilisation *utilisation);

#endif
