/* How often, and how many bytes, a trace's programs read and wrote each file. */
#ifndef TW_ANALYSIS_STATISTICS_FILES_H
#define TW_ANALYSIS_STATISTICS_FILES_H

#include "analysis/pass/pass.h"
#include "base/json.h"

struct tw_file_use {
    bool seen;
    uint64_t calls[TW_FILE_WRITE + 1]; /* by enum tw_file_operation */
    uint64_t bytes[TW_FILE_WRITE + 1];
};

/* By the numbers of their paths among the catalog's strings. Zeroed, it is empty. */
struct tw_files {
    const struct tw_catalog *catalog;
    bool has_failed;
    TW_VECTOR(struct tw_file_use) uses;
};

/* Adds an observer, if the trace tells of any file. */
bool tw_files_start(struct tw_files *files, struct tw_pass *pass, struct tw_error *error);

/* Adds the key "files" to an open object. */
void tw_files_write_json(const struct tw_files *files, struct tw_json *json);
bool tw_files_write_table(const struct tw_files *files, FILE *file, struct tw_error *error);

#endif
