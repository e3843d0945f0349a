/* A command file: a saved list of analyses and their settings. docs/guide/reports.md describes
 * it. */
#ifndef TW_ANALYSIS_PASS_COMMAND_FILE_H
#define TW_ANALYSIS_PASS_COMMAND_FILE_H

#include "base/process.h"

enum {
    TW_ANALYSES_MAX = 256
};

struct tw_file_command {
    uint32_t line;
    struct tw_arguments words;
    struct tw_arguments settings; /* the options of the last "set" before it */
    char *output;                 /* the file for what it prints, or NULL */
};

/* Zeroed, it is empty. It owns all its texts. */
struct tw_command_file {
    TW_VECTOR(struct tw_file_command) commands;
};

/* "{trace}" in a word stands for the name of the trace, without its folder and its ending. The file
 * is to be freed whether or not these fail. */
bool tw_command_file_read(struct tw_command_file *file, const char *path, const char *trace,
                          struct tw_error *error);
bool tw_command_file_parse(struct tw_command_file *file, const char *path, const void *text,
                           size_t size, const char *trace, struct tw_error *error);

void tw_command_file_free(struct tw_command_file *file);

#endif
