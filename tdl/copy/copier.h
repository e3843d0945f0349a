/* Copies one trace's records into a file that may take those of others too, and so gives its
 * points, locations, strings and communicators new numbers. A location is defined with its first
 * record. */
#ifndef TW_TDL_COPY_COPIER_H
#define TW_TDL_COPY_COPIER_H

#include "tdl/trace.h"
#include "tdl/writer.h"

/* What the copiers of one file share. Zeroed, with the first two set, it is ready. */
struct tw_copy {
    struct tw_trace_writer *writer;
    struct tw_duration resolution;

    uint32_t parts;
    uint32_t strings;
    uint32_t communicators;
    uint32_t processes;
    uint32_t jobs;
    struct tw_buffer shortfall; /* reasons, each behind "; " */
};

/* A bit for each of a point's first values. */
struct tw_value_types {
    uint64_t strings;
    uint64_t durations;
    uint64_t communicators;
};

/* Zeroed, with the first four set, it is ready to start. */
struct tw_copier {
    struct tw_copy *copy;
    const struct tw_trace *source;
    const char *prefix; /* for the locations' names */
    int64_t origin;     /* the source's time that becomes zero */
    bool drops_costs;   /* the locations then say nothing of what their events cost */

    struct tw_copy before; /* the numbers that earlier parts took */
    struct tw_duration scale;
    uint32_t first_point;
    TW_VECTOR(struct tw_value_types) types; /* by point */
    TW_VECTOR(uint32_t) locations;          /* these two hold the new numbers, plus one */
    TW_VECTOR(uint32_t) strings;
};

bool tw_copier_start(struct tw_copier *copier, struct tw_error *error);

/* For a copy of one trace alone. */
void tw_copier_take_properties(const struct tw_copier *copier);

int64_t tw_copier_time(const struct tw_copier *copier, int64_t time);
uint32_t tw_copier_location(struct tw_copier *copier, uint32_t location);

/* The point may be one that the caller has defined behind the source's. */
void tw_copier_append(struct tw_copier *copier, const struct tw_event *event);

void tw_copier_free(struct tw_copier *copier);

/* Ends the file if all is fine, and frees the writer. */
bool tw_copy_finish(struct tw_copy *copy, bool is_fine, struct tw_error *error);

#endif
