/* The inside of a profile's chart, which the files that draw its kinds share. */
#ifndef TW_ANALYSIS_CHARTS_PROFILE_PARTS_H
#define TW_ANALYSIS_CHARTS_PROFILE_PARTS_H

#include "analysis/charts/page.h"
#include "analysis/charts/profile_chart.h"
#include "analysis/statistics/profile.h"

#define TW_FLAME_LEVEL_HEIGHT 16.0

struct tw_profile_chart {
    struct tw_profile_chart_settings settings;
    struct tw_page page;
    struct tw_losses losses;
    struct tw_profile *profile;

    /* Once the pass has run. */
    struct tw_activities rows; /* paths for the graphs, and else activities */
    uint32_t *paints;          /* by row */
    struct tw_legend colours;
    double total_ticks; /* in any activity, over all locations */
    struct tw_buffer content;
};

static inline struct tw_label tw_profile_chart_spell(const struct tw_profile_chart *chart,
                                                     double ticks)
{
    return tw_format_duration(ticks * tw_ticks_ns(1, chart->page.trace->description.resolution));
}

/* Each begins the page, and says in the content what it has drawn. */
bool tw_draw_flame_graph(struct tw_profile_chart *chart, struct tw_error *error);
bool tw_draw_call_graph(struct tw_profile_chart *chart, struct tw_error *error);
bool tw_draw_histograms(struct tw_profile_chart *chart, struct tw_error *error);

#endif
