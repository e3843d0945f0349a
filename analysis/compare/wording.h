/* A comparison's findings in words, for its table and for JUnit. */
#ifndef TW_ANALYSIS_COMPARE_WORDING_H
#define TW_ANALYSIS_COMPARE_WORDING_H

#include "analysis/compare/compare.h"

/* "+4.2%", "+∞", or "-" for NaN. */
struct tw_label tw_format_change(double share);

/* One side of a figure; "-" for NaN. */
struct tw_label tw_format_compared(double value, enum tw_figure figure);

/* "new", "gone", or NULL if both sides have it. */
const char *tw_compared_presence(const struct tw_compared *row);

/* Whether the intervals cover the variation from run to run. */
bool tw_compare_knows_variation(const struct tw_runs_compared *comparison);

/* Appends lines that say what the intervals cover, and what they do not. */
void tw_compare_put_basis(const struct tw_runs_compared *comparison, struct tw_buffer *out);

/* Appends a line that gives a judged row's verdict, with the reason. */
void tw_compare_put_reason(const struct tw_runs_compared *comparison, const struct tw_compared *row,
                           struct tw_buffer *out);

#endif
