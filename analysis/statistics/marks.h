/* How often each of a program's own marks came, as a list in JSON or as a table. */
#ifndef TW_ANALYSIS_STATISTICS_MARKS_H
#define TW_ANALYSIS_STATISTICS_MARKS_H

#include "analysis/statistics/profile.h"
#include "analysis/statistics/sheet.h"

/* The rows are grouped by activity. Where none has marks, people get nothing. */
void tw_marks_write(struct tw_sheet *sheet, const struct tw_activities *all);

#endif
