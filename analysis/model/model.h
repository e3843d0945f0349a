/* A stochastic graph model of a program (PEPP). docs/guide/models.md has its file. A model owns its
 * graphs, their times and all its texts, which are valid UTF-8. Times are nanoseconds. */
#ifndef TW_ANALYSIS_MODEL_MODEL_H
#define TW_ANALYSIS_MODEL_MODEL_H

#include "analysis/model/times.h"

#define TW_ANY_COUNT UINT64_MAX

enum {
    TW_MODEL_DEPTH_MAX = 100,
    TW_MODEL_NODES_MAX = 1 << 20, /* with each use of a body counted */
};

enum tw_node_kind {
    TW_NODE_ELEMENTARY,
    TW_NODE_PARALLEL,
    TW_NODE_CYCLIC,
    TW_NODE_HIERARCHY,
    TW_NODE_LOOP,
    TW_NODE_KINDS,
};

struct tw_graph;

struct tw_model_node {
    const char *name;     /* unique in its graph */
    const char *activity; /* the same, unless the node says otherwise */
    const char *at;       /* these three are as typed, or empty */
    const char *on;
    const char *job;
    enum tw_node_kind kind;
    uint64_t count; /* of instances or turns; or TW_ANY_COUNT */
    double chance;  /* that it runs at all */
    struct tw_time time;
    const struct tw_graph *body; /* of a hierarchy or a loop; nodes may share one */
    uint32_t first_arc;          /* those that lead to it */
    uint32_t end_arc;
};

struct tw_arc {
    uint32_t tail;
    uint32_t head;
    bool is_after_begin;
};

struct tw_graph {
    const char *path;
    const char *name;
    TW_VECTOR(struct tw_model_node) nodes; /* each behind all that it waits for */
    TW_VECTOR(struct tw_arc) arcs;         /* by head, and none twice */
    size_t size;                           /* its nodes, and those of their bodies */
    unsigned depth;                        /* 1 if it has no body */
};

struct tw_model {
    const struct tw_graph *top;
    bool is_per_job;
    TW_VECTOR(struct tw_graph *) graphs;
    struct tw_interner texts;
};

/* Reads DOT or a published task graph, told by its content. The settings are NULL, or "NAME=VALUE"
 * up to a NULL. */
struct tw_model *tw_model_load(const char *path, const char *const *settings,
                               struct tw_error *error);
/* The same, with each of its files as the finder says. */
struct tw_model *tw_model_load_through(const struct tw_model_finder *finder, const char *path,
                                       const char *const *settings, struct tw_error *error);
void tw_model_free(struct tw_model *model);

/* Fails if a result at that path would replace one of the model's graphs. */
bool tw_spares_model(const struct tw_model *model, const char *path, struct tw_error *error);

const char *tw_node_kind_name(enum tw_node_kind kind);

/* For those that make models. Each of these gives NULL when memory runs out. */
struct tw_model *tw_model_new(void);
const char *tw_model_keep(struct tw_model *model, struct tw_text text);
/* The first is the top. */
struct tw_graph *tw_model_add_graph(struct tw_model *model, const char *path, const char *name);
/* An elementary one that always runs, and has no time. It moves when the next is added. */
struct tw_model_node *tw_graph_add_node(struct tw_model *model, struct tw_graph *graph,
                                        struct tw_text name);

/* Once all nodes, bodies and arcs are there: numbers the nodes anew. It refuses a cycle, and names
 * its nodes. */
bool tw_graph_finish(struct tw_graph *graph, struct tw_error *error);

#endif
