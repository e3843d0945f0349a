/* A file of assertions about a trace (VARUS), and how each has fared. docs/guide/assertions.md has
 * the language. */
#ifndef TW_ANALYSIS_CHECK_ASSERTIONS_H
#define TW_ANALYSIS_CHECK_ASSERTIONS_H

#include "analysis/verdict.h"
#include "tdl/expression/fields.h"

#include <stdio.h>

enum {
    TW_OFFENCES_LISTED = 10
};

enum tw_assertion_form {
    TW_ASSERT,
    TW_NEVER,
    TW_ALWAYS,
    TW_DEADLINE,
    TW_ORDER,
    TW_ORDER_ALL,
    TW_PAIR,
};

/* One that does not ask for the kind sees an activity once, by one of its two events. */
struct tw_selector {
    uint32_t condition;
    bool asks_kind;
    uint8_t edge;
    uint64_t matches;
};

enum tw_aggregate_form {
    TW_AGGREGATE_COUNT,
    TW_AGGREGATE_SUM,
    TW_AGGREGATE_MIN,
    TW_AGGREGATE_MAX,
    TW_AGGREGATE_MEAN,
    TW_AGGREGATE_PERCENTILE,
};

struct tw_aggregate {
    enum tw_aggregate_form form;
    struct tw_text source;
    struct tw_selector selector;
    uint32_t operand;
    bool is_time;
    double percent;

    uint64_t count;
    struct tw_value value;
    struct tw_event extreme; /* without its values */
    TW_VECTOR(double) samples;
};

struct tw_offence {
    struct tw_event event; /* without its values */
    enum tw_verdict verdict;
    char *cause;
};

struct tw_relation;

struct tw_assertion {
    enum tw_assertion_form form;
    struct tw_text title; /* its label, or else its source */
    uint32_t line;
    struct tw_selector selectors[2];
    uint32_t operand; /* what must be true, or the key; or TW_NONE */
    int64_t limit;    /* in ticks; below zero for none */
    size_t first_aggregate;
    size_t end_aggregate;
    bool is_about_loss; /* and about nothing that loss could change */

    struct tw_relation *relation;
    enum tw_verdict verdict;
    struct tw_buffer detail;
    uint64_t offence_counts[TW_FAILS + 1];
    TW_VECTOR(struct tw_offence) offences; /* the first few of each verdict */
};

/* What an "assert" may name besides aggregates, whose slots follow. */
enum tw_total {
    TW_TOTAL_LOST,
    TW_TOTAL_COMPLETE,
    TW_TOTAL_CLOCK_ERROR,
    TW_TOTAL_EVENTS,
    TW_TOTAL_LOCATIONS,
    TW_TOTAL_MESSAGES,
    TW_TOTAL_DURATION,
    TW_TOTALS,
};

extern const char *const tw_total_names[TW_TOTALS];

/* Zeroed, with the first two set, it is ready. */
struct tw_assertions {
    struct tw_trace *trace;
    const char *path;

    struct tw_fields fields;
    struct tw_expressions claims; /* the expressions of "assert" */
    TW_VECTOR(struct tw_aggregate) aggregates;
    TW_VECTOR(struct tw_assertion) list;
    bool is_complete; /* the trace */
    bool failed;      /* memory ran out */
};

/* The source must outlast the assertions. */
bool tw_assertions_parse(struct tw_assertions *assertions, struct tw_text source,
                         struct tw_error *error);
bool tw_assertions_check(struct tw_assertions *assertions, struct tw_error *error);
enum tw_verdict tw_assertions_verdict(const struct tw_assertions *assertions);
void tw_assertions_free(struct tw_assertions *assertions);

void tw_assertions_write_text(const struct tw_assertions *assertions, FILE *file);
void tw_assertions_write_json(const struct tw_assertions *assertions, FILE *file);
bool tw_assertions_save_junit(const struct tw_assertions *assertions, const char *path,
                              struct tw_error *error);

#endif
