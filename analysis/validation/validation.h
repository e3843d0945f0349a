/* Checks that a trace is a possible course of a model. docs/guide/validation.md has the rules. */
#ifndef TW_ANALYSIS_VALIDATION_VALIDATION_H
#define TW_ANALYSIS_VALIDATION_VALIDATION_H

#include "analysis/model/sites.h"
#include "analysis/verdict.h"
#include "base/json.h"

#include <stdio.h>

enum {
    TW_LISTED_OF_A_SORT = 10, /* of one kind, verdict and node */
    TW_LISTED_VIOLATIONS_MAX = 10000,
};

enum tw_violation_kind {
    TW_PREMATURE,
    TW_MISSING,
    TW_UNEXPECTED,
    TW_UNENFORCED,
    TW_VIOLATION_KINDS,
};

struct tw_violation {
    enum tw_violation_kind kind;
    enum tw_verdict verdict;
    uint32_t site;
    uint32_t tail; /* these two are the sites of the arc, or TW_NONE */
    uint32_t head;
    int64_t time;
    uint32_t location; /* these two may be TW_NONE */
    uint32_t point;
    char *job; /* or NULL */
    char *message;
};

enum tw_node_state {
    TW_NODE_WAITING,
    TW_NODE_READY = 1 << 0, /* for an instance, maybe besides some that run */
    TW_NODE_RUNNING = 1 << 1,
    TW_NODE_DONE = 1 << 2,
};

/* One of the model's events, and the state behind it. */
struct tw_model_step {
    const struct tw_event *event;
    uint32_t site;
    const char *job;        /* or NULL */
    const uint8_t *states;  /* by site: enum tw_node_state */
    size_t first_violation; /* of those that it has shown */
};

struct tw_validation;

/* Zeroed, with the first two set, it is ready. */
struct tw_validation {
    const struct tw_model *model;
    struct tw_trace *trace;
    unsigned depth;
    bool is_causal;
    unsigned listed_of_a_sort; /* 0 for TW_LISTED_OF_A_SORT */
    bool lacks_start;          /* the trace is a window of a run */
    bool lacks_end;
    void (*step)(const struct tw_validation *validation,
                 const struct tw_model_step *step); /* or NULL */
    void *context;
    int64_t steps_from; /* the ticks from the trace's first event to the first step that is told */

    struct tw_sites sites;
    TW_VECTOR(struct tw_violation) violations;
    uint64_t counts[TW_FAILS + 1]; /* of all, listed or not */
    uint64_t events;
    uint64_t jobs;
    bool has_links; /* between the trace's locations */
    enum tw_verdict verdict;
};

bool tw_validate(struct tw_validation *validation, struct tw_error *error);
void tw_validation_free(struct tw_validation *validation);

/* A report, whose steps are written as they come. Zeroed, with the file and the form set, it is
 * ready. */
struct tw_validation_report {
    FILE *file;
    bool is_json;

    struct tw_json json;
};

/* The first is a step function whose context is the report. */
void tw_report_step(const struct tw_validation *validation, const struct tw_model_step *step);
void tw_report_validation(const struct tw_validation *validation,
                          struct tw_validation_report *report);
bool tw_validation_save_junit(const struct tw_validation *validation, const char *path,
                              struct tw_error *error);

#endif
