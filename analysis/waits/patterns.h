/* The kinds of wait. */
#ifndef TW_ANALYSIS_WAITS_PATTERNS_H
#define TW_ANALYSIS_WAITS_PATTERNS_H

enum tw_wait_pattern {
    TW_LATE_SENDER,
    TW_WRONG_ORDER, /* a part of the late senders */
    TW_LATE_RECEIVER,
    TW_LATE_PROGRESS,
    TW_WAIT_AT_BARRIER,
    TW_WAIT_AT_NXN,
    TW_LATE_BROADCAST,
    TW_EARLY_REDUCE,
    TW_EARLY_SCAN,
    TW_WAIT_AT_FINALIZE,
    TW_LOCK_CONTENTION,
    TW_WAIT_AT_THREAD_BARRIER,
    TW_WAIT_FOR_SIGNAL,
    TW_WAIT_FOR_THREAD,
    TW_WAIT_AT_OPENMP_BARRIER,
    TW_WAIT_FOR_TASK,
    TW_NEVER_ENDED,
    TW_PATTERNS,
};

struct tw_pattern_words {
    const char *name;    /* for programs: "late_sender" */
    const char *title;   /* "Late sender" */
    const char *meaning; /* ends a sentence that starts "Time was spent waiting" */
    const char *advice;
};

extern const struct tw_pattern_words tw_patterns[TW_PATTERNS];

#endif
