/* A file of settings for Gantt charts; docs/reference/commands.md describes it. Zeroed, it sets
 * nothing. */
#ifndef TW_ANALYSIS_CHARTS_CHART_FILE_H
#define TW_ANALYSIS_CHARTS_CHART_FILE_H

#include "base/settings.h"
#include "tdl/reader.h"

struct tw_chart_file {
    bool has_title;
    char title[TW_SETTINGS_LINE_BYTES_MAX];
    struct tw_interner activities; /* names or shell patterns, in their order */
};

bool tw_chart_file_read(struct tw_chart_file *file, const char *path, struct tw_error *error);
void tw_chart_file_free(struct tw_chart_file *file);

/* The number of the activity that stands for this name, or TW_NONE. */
uint32_t tw_chart_file_find(const struct tw_chart_file *file, const char *name);

/* A copy of the trace that has only the activities that the file names. */
struct tw_trace *tw_chart_file_copy(const struct tw_chart_file *file, struct tw_trace *trace,
                                    struct tw_error *error);

/* Appends the text of such a file. */
void tw_chart_file_put(const char *title, const struct tw_interner *names, struct tw_buffer *out);

#endif
