/* The collector: writes what all agents send to one trace. It does no I/O of its own besides the
 * trace's, and is fed each agent's items, once and in order. */
#ifndef TW_HOST_COLLECTOR_H
#define TW_HOST_COLLECTOR_H

#include "host/metering/samples.h"
#include "host/pressure.h"
#include "host/routes.h"
#include "host/tasks.h"

/* Takes reports and samples. False when memory runs out. */
struct tw_item_listener {
    void *context;
    bool (*take)(void *context, uint32_t member, enum tw_item_type type, struct tw_cursor *body);
};

struct tw_collector {
    TW_VECTOR(struct tw_member *) members; /* numbered as the registry's agents are */
    struct tw_assembled totals;
    struct tw_anomalies anomalies; /* its own; after the finish, all */
    uint64_t boards;               /* known after the finish */
    uint64_t changes;              /* of members' states */
    char crash[1024];              /* of an emulated target, or empty */
    bool stores_samples;
    bool is_untraced;
    struct tw_buffer rig_text;
    struct tw_rig rig; /* empty unless there are real boards */
    struct tw_registry registry;
    struct tw_switches switches;

    struct tw_tasks tasks;
    struct tw_routes routes;
    struct tw_samples samples;
    struct tw_item_listener listener; /* zeroed if there is none */
    struct tw_batch batch;
    struct tw_buffer notices;
    struct tw_pressure pressure; /* at the start */
    bool runs_java;              /* these two only choose the advice for an empty trace */
    bool has_java_scope;
};

/* The collector must not move afterwards. The caller keeps the writer. */
bool tw_collector_start(struct tw_collector *collector, struct tw_trace_writer *writer,
                        struct tw_cursor rig_text, struct tw_error *error);

/* The new member's number; TW_NONE when memory runs out. */
uint32_t tw_collector_admit(struct tw_collector *collector, const char *host);

/* An agent whose items make no sense is lost, and the others go on. False if they cannot. */
bool tw_collector_take(struct tw_collector *collector, uint32_t member, struct tw_cursor items,
                       struct tw_error *error);

/* Does nothing to one that is done, or already lost. */
void tw_collector_lose(struct tw_collector *collector, uint32_t member, const char *reason);

/* Why no event was recorded. */
const char *tw_collector_why_empty(const struct tw_collector *collector);

/* Why the trace would not be complete for what has been irregular so far, or NULL. */
const char *tw_collector_shortfall(const struct tw_collector *collector);

/* Ends the trace. Members that are not done get gaps up to that time. The shortfall says why the
 * measurement broke off, or is NULL. */
bool tw_collector_finish(struct tw_collector *collector, int64_t end_ns, const char *shortfall,
                         struct tw_error *error);

/* To be restored, it must have been started without a rig. */
void tw_collector_keep(struct tw_collector *collector, struct tw_state *state);

void tw_collector_free(struct tw_collector *collector);

#endif
