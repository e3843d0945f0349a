/* One HTML file that needs no other: the findings, and the charts and tables behind them. */
#ifndef TW_ANALYSIS_REPORT_REPORT_H
#define TW_ANALYSIS_REPORT_REPORT_H

#include "analysis/pass/pass.h"
#include "analysis/report/findings.h"

struct tw_report_settings {
    const char *path;  /* NULL for the findings alone */
    const char *title; /* NULL for the recorded command */
    struct tw_window window;
    const char *condition;
    const char *sources; /* a folder, or NULL */
    bool hides_sources;
};

struct tw_report;

/* The caller keeps the settings' texts, and the pass's trace. */
struct tw_report *tw_report_start(struct tw_pass *pass, const struct tw_report_settings *settings,
                                  struct tw_error *error);

/* After the pass. It writes the file. The findings last until the report is freed. */
const struct tw_run_findings *tw_report_finish(struct tw_report *report, struct tw_error *error);

void tw_report_free(struct tw_report *report);

#endif
