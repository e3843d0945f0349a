/* The lines of source around a point. */
#ifndef TW_ANALYSIS_REPORT_EXCERPT_H
#define TW_ANALYSIS_REPORT_EXCERPT_H

#include "tdl/trace.h"

/* Appends them as HTML, or nothing if the file is not found. A trace has no line for a library's
 * call, so with one they are those around its first mention from the point on, if that is near.
 * The file is looked for under the folder,
 * which may be NULL, by ever shorter ends of its path; or else where the trace says, and beside the
 * trace. */
void tw_excerpt_put(struct tw_buffer *html, const struct tw_point *point, const char *call,
                    const struct tw_trace *trace, const char *folder);

#endif
