/* Notes that are pinned to times of a trace, in a JSON file of their own. docs/guide/viewer.md has
 * its form. */
#ifndef TW_ANALYSIS_VIEWER_NOTES_H
#define TW_ANALYSIS_VIEWER_NOTES_H

#include "base/buffer.h"
#include "base/json.h"
#include "base/json_tree.h"
#include "base/vector.h"

enum {
    TW_NOTES_MAX = 10000,
    TW_NOTE_BYTES_MAX = 4000,
};

struct tw_pinned_note {
    double time_ns;
    const char *text;
};

/* In the order of time. Zeroed, there are none. */
struct tw_notebook {
    TW_VECTOR(struct tw_pinned_note) list;
    yajl_val tree; /* which owns the texts that were read */
};

/* The message does not name the file. */
bool tw_notebook_parse(struct tw_notebook *notes, const void *bytes, size_t size,
                       struct tw_error *error);

/* A file that does not exist has none. */
bool tw_notebook_load(struct tw_notebook *notes, const char *path, struct tw_error *error);
bool tw_notebook_save(const struct tw_notebook *notes, const char *path, struct tw_error *error);

/* These take a note in the file's form, which the caller keeps. To remove one that is not there is
 * no error. */
bool tw_notebook_add(struct tw_notebook *notes, yajl_val note, struct tw_error *error);
bool tw_notebook_remove(struct tw_notebook *notes, yajl_val note, struct tw_error *error);

void tw_notebook_write(const struct tw_notebook *notes, struct tw_json *json);
void tw_notebook_free(struct tw_notebook *notes);

#endif
