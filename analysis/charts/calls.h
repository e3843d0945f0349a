/* Folds a tree of call paths into a graph of activities, and prunes that. */
#ifndef TW_ANALYSIS_CHARTS_CALLS_H
#define TW_ANALYSIS_CHARTS_CALLS_H

#include "analysis/statistics/profile.h"

/* Times are in ticks, and count a recursion once. */
struct tw_call_node {
    uint32_t paint;
    const char *name;
    double inclusive;
    double exclusive;
};

/* How much an activity matters. By inclusive time alone, a long chain of callers would crowd out
 * those that do the work. */
static inline double tw_call_weight(double inclusive, double exclusive)
{
    return exclusive + inclusive / 3;
}

struct tw_call_arc {
    uint32_t caller; /* these two are nodes */
    uint32_t callee;
    uint64_t calls;
    double ticks;
    bool is_indirect; /* some of the calls pass through a node that is left out */
};

/* Zeroed, with its first two set, it is ready. */
struct tw_calls {
    const struct tw_activities *paths;
    const uint32_t *paints; /* by path: the same number for the same name */

    TW_VECTOR(struct tw_call_node) nodes; /* the weightiest first */
    size_t kept;                          /* the first so many */
    TW_VECTOR(struct tw_call_arc) arcs;   /* between those */
    size_t dropped_arcs;

    TW_VECTOR(uint32_t) node_of; /* by paint */
};

/* These two are false when memory runs out. */
bool tw_calls_sum_nodes(struct tw_calls *calls, size_t paint_count);

/* Keeps so many nodes, each one's heaviest caller, and the heaviest other arcs. */
bool tw_calls_prune(struct tw_calls *calls, size_t kept, size_t arcs_max);

void tw_calls_free(struct tw_calls *calls);

#endif
