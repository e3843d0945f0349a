/* Who waited for whom, and why: wait states with their causes, the critical path, what shortening
 * an activity would gain, and the POP efficiencies. docs/guide/waits.md defines them.
 *
 * A pass writes a digest of each location's calls, and a replay then matches those. */
#ifndef TW_ANALYSIS_WAITS_WAITS_H
#define TW_ANALYSIS_WAITS_WAITS_H

#include "analysis/pass/pass.h"
#include "analysis/waits/patterns.h"

enum {
    TW_SHORTENINGS_MAX = 6
};

struct tw_message {
    uint32_t sender; /* these two are locations */
    uint32_t receiver;
    int64_t sent;
    int64_t received;
    uint64_t bytes;
};

/* For charts. Any of the functions may be NULL. All are called on the caller's thread. */
struct tw_wait_listener {
    void *context;
    /* Each matched message of the whole trace, in no order. */
    void (*message)(void *context, const struct tw_message *message);
    /* These two keep to the window. Each location's waits beyond the clock error come in order of
     * time, and so do all stretches of the critical path. A wait that never ended has awaited its
     * own location. */
    void (*wait)(void *context, uint32_t location, struct tw_window span,
                 enum tw_wait_pattern pattern, uint32_t awaited);
    void (*path)(void *context, uint32_t location, struct tw_window span);
};

struct tw_shortening {
    const char *activity; /* which need not end with a NUL */
    size_t size;
    double share; /* of its exclusive time that goes */
};

/* Calls are matched over the whole trace, but only time in the window counts. */
struct tw_waits_settings {
    struct tw_window window;
    const char *condition; /* that a call must meet for its wait to count; or NULL */
    /* With none, the activities that take longest are halved. */
    struct tw_shortening shortenings[TW_SHORTENINGS_MAX];
    size_t shortening_count;
    struct tw_wait_listener listener;
};

/* From a text such as "solve=30%", which the caller keeps. */
bool tw_waits_add_shortening(struct tw_waits_settings *settings, const char *text,
                             struct tw_error *error);

struct tw_waits;
struct tw_wait_results;

/* The caller keeps the settings' texts, and the pass's trace. */
struct tw_waits *tw_waits_start(struct tw_pass *pass, const struct tw_waits_settings *settings,
                                struct tw_error *error);

/* After the pass. The results, of analysis/waits/results.h, last until the waits are freed. */
const struct tw_wait_results *tw_waits_finish(struct tw_waits *waits, struct tw_error *error);

void tw_waits_free(struct tw_waits *waits);

#endif
