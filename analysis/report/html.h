/* Lays a report out. */
#ifndef TW_ANALYSIS_REPORT_HTML_H
#define TW_ANALYSIS_REPORT_HTML_H

#include "analysis/report/report.h"
#include "analysis/statistics/profile.h"

enum tw_report_picture {
    TW_PICTURE_GANTT,
    TW_PICTURE_UTILISATION,
    TW_PICTURE_MATRIX,
    TW_PICTURE_FLAME,
    TW_PICTURE_HISTOGRAMS,
    TW_PICTURES,
};

struct tw_report_content {
    struct tw_report_settings settings;
    const struct tw_wait_results *waits;
    struct tw_run_findings findings;
    struct tw_activities activities;
    struct tw_buffer pictures[TW_PICTURES]; /* SVG; empty for one that is left out */
};

void tw_report_put_html(const struct tw_report_content *content, struct tw_buffer *html);

/* The sections that are tables. */
void tw_report_put_waits(const struct tw_wait_results *waits, struct tw_buffer *html);
void tw_report_put_path(const struct tw_wait_results *waits, struct tw_buffer *html);
void tw_report_put_efficiencies(const struct tw_wait_results *waits, struct tw_buffer *html);
void tw_report_put_activities(const struct tw_activities *activities, const struct tw_trace *trace,
                              struct tw_buffer *html);

#endif
