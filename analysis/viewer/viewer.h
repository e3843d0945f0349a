/* The viewer's server: one page, and the answers to its questions about one trace and one model. It
 * listens on loopback, and runs on threads of its own. */
#ifndef TW_ANALYSIS_VIEWER_VIEWER_H
#define TW_ANALYSIS_VIEWER_VIEWER_H

#include "analysis/editor/editor.h"
#include "tdl/live/live.h"

enum {
    TW_VIEWER_PORT = 7427,
    TW_VIEWER_LOCATIONS_MAX = 200000,
};

/* A trace that has been opened for the viewer, which takes it over. */
struct tw_viewed {
    struct tw_trace *trace;
    bool is_file;     /* it is the file of its path, which may still grow */
    bool lacks_start; /* these two: it is a window of a run */
    bool lacks_end;
    const char *index_folder; /* where its index is kept for the next start; or NULL */
};

/* A request to the running recording, as in docs/guide/requests.md. Any but the first may be
 * NULL. */
struct tw_viewer_request {
    const char *task;
    const char *workflow;
    const char *step;
    const char *application;
    const char *host;
    const struct tw_buffer *regions; /* each with a NUL behind it */
};

/* The caller keeps the texts. Any pointer may be NULL. */
struct tw_viewer_settings {
    /* One of these two, or neither. The viewer takes the trace over, even if it cannot start. */
    struct tw_viewed first;
    const char *feed;
    struct tw_live_options live;
    const char *title; /* the trace's path, or the feed's name */
    bool is_selection;

    /* While this is true of the trace's file, the viewer follows it. */
    bool (*is_being_recorded)(const char *path);
    /* For when another file has come to the title's path. It runs on a thread of the viewer. */
    bool (*open_again)(void *context, struct tw_viewed *viewed, struct tw_error *error);
    void *context;

    /* Appends the answer, as JSON. A structure has all points of MPI. */
    bool (*send_request)(const char *recording, const struct tw_viewer_request *request,
                         struct tw_buffer *answer, struct tw_error *error);
    const char *key_path;     /* with it, pages may set actuators */
    const char *const *sites; /* as --site has them */
    size_t site_count;

    const char *notes_path;
    const char *runs_path;
    const char *metric_files; /* a list with commas */
    const char *sources;      /* the folder of the source files that it may show */
    struct tw_editor_settings model;

    uint16_t port;
    bool takes_any_port;              /* if that one is in use */
    void (*notify)(const char *text); /* of what goes wrong later; on any thread */
};

/* The name of the recording that may run; NULL if it cannot be one on this computer. */
const char *tw_viewer_recording(const struct tw_viewer_settings *settings);

struct tw_viewer;

struct tw_viewer *tw_viewer_start(const struct tw_viewer_settings *settings,
                                  struct tw_error *error);

/* With its secret. */
const char *tw_viewer_address(const struct tw_viewer *viewer);

void tw_viewer_stop(struct tw_viewer *viewer);

#endif
