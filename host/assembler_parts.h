/* What the files of the assembler share. Each notes in the assembler when memory runs out. */
#ifndef TW_HOST_ASSEMBLER_PARTS_H
#define TW_HOST_ASSEMBLER_PARTS_H

#include "host/assembler.h"
#include "host/scheduler.h"
#include "host/tailor.h"

struct tw_assembler_fork {
    uint64_t serial;
    int64_t global_ns;
    TW_VECTOR(uint32_t) open_points;
};

struct tw_assembler_anchor {
    int64_t global_ns;
    size_t depth;
};

struct tw_assembler_stream {
    bool seen;
    bool begun; /* it no longer waits for its parent */
    bool ended;
    struct tw_port_owner owner;
    uint32_t location; /* TW_NONE until its first record */
    uint32_t clock_error_ns;
    int64_t first_ns;
    int64_t last_ns;
    int64_t alive_ns;                    /* when it was last known to live, if it vanished */
    uint32_t state_points[TW_TASK_DONE]; /* plus one, once defined; that of running is the life's */
    bool bears_span;
    struct tw_buffer waiting; /* batches, in their form for sending */
    TW_VECTOR(struct tw_assembler_fork) forks;
    struct tw_tailor tailor;
};

/* What a code has stood for in this era, if its events need no more than that. */
struct tw_assembler_shortcut {
    uint64_t era;
    uint32_t code;
    uint32_t point;
    uint8_t kind;
    uint8_t value_count; /* of its records */
};

struct tw_assembler {
    struct tw_registry *registry;
    uint32_t agent;
    struct tw_switches *switches;
    struct tw_assembled *totals;
    bool failed;
    int64_t latest_ns;
    TW_VECTOR(struct tw_assembler_stream) streams; /* by port */
    TW_VECTOR(uint32_t) waiting_ports;
    struct tw_interner anchor_keys; /* port and token; numbered as the anchors are */
    TW_VECTOR(struct tw_assembler_anchor) anchors;
    TW_VECTOR(int64_t) process_ends_ns; /* plus TW_TIME_MAX, so that 0 means none */
    uint64_t era;                       /* batches in a row whose codes mean the same */
    uint32_t era_process;               /* of those, plus one; 0 if the next cannot be among them */
    size_t era_loads;
    struct tw_assembler_shortcut *shortcuts; /* by code; NULL when it is not at work */
};

static inline uint32_t tw_assembler_port(const struct tw_assembler *assembler,
                                         const struct tw_assembler_stream *stream)
{
    return (uint32_t)(stream - assembler->streams.items);
}

static inline const struct tw_stack *tw_assembler_stack(const struct tw_assembler *assembler,
                                                        const struct tw_assembler_stream *stream)
{
    return tw_trace_writer_stack(assembler->registry->writer, stream->location);
}

/* It gives the record its location and its clock error. */
void tw_assembler_append(struct tw_assembler *assembler, struct tw_assembler_stream *stream,
                         struct tw_event record);

void tw_assembler_add_events(struct tw_assembler *assembler, struct tw_assembler_stream *stream,
                             const struct tw_batch *batch);

/* For a TW_CONTROL_FORK, a TW_CONTROL_ANCHOR and a TW_CONTROL_UNWIND. */
void tw_assembler_add_fork(struct tw_assembler *assembler, struct tw_assembler_stream *stream,
                           int64_t global_ns, uint64_t serial);
void tw_assembler_add_anchor(struct tw_assembler *assembler, struct tw_assembler_stream *stream,
                             int64_t global_ns, uint64_t token);
void tw_assembler_unwind(struct tw_assembler *assembler, struct tw_assembler_stream *stream,
                         int64_t global_ns, uint64_t token);

/* A child's batches wait until its parent's fork has come, or for half a second, or to the end. */
bool tw_assembler_await_parent(struct tw_assembler *assembler, uint32_t port);
void tw_assembler_begin_children(struct tw_assembler *assembler, bool at_end);

/* For a TW_CONTROL_SPAN, with its values; and for a TW_CONTROL_STATE. */
void tw_assembler_follow_span(struct tw_assembler *assembler, struct tw_assembler_stream *stream,
                              int64_t global_ns, const uint64_t *values);
void tw_assembler_set_state(struct tw_assembler *assembler, struct tw_assembler_stream *stream,
                            int64_t global_ns, uint64_t state);

#endif
