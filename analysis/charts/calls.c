#include "analysis/charts/calls.h"

#include <string.h>

/* Follows the paths in their order, and counts how often each key is on the path in hand. */
struct descent {
    TW_VECTOR(uint32_t) keys; /* by depth */
    TW_VECTOR(uint32_t) counts;
};

static bool start_descent(struct descent *descent, size_t key_count)
{
    return TW_RESERVE(&descent->keys, TW_PATH_DEPTH_MAX + 1) &&
           TW_EXTEND(&descent->counts, key_count);
}

/* Whether it is the first of its key on the path. */
static bool descend(struct descent *descent, uint32_t depth, uint32_t key)
{
    while (descent->keys.count > depth)
        descent->counts.items[descent->keys.items[--descent->keys.count]]--;
    descent->keys.items[descent->keys.count++] = key;
    return descent->counts.items[key]++ == 0;
}

static void free_descent(struct descent *descent)
{
    TW_FREE(&descent->keys);
    TW_FREE(&descent->counts);
}

static int compare_nodes(const void *left, const void *right)
{
    const struct tw_call_node *a = left;
    const struct tw_call_node *b = right;
    if (!a->name || !b->name)
        return TW_COMPARE(!a->name, !b->name);
    const double a_weight = tw_call_weight(a->inclusive, a->exclusive);
    const double b_weight = tw_call_weight(b->inclusive, b->exclusive);
    return a_weight != b_weight ? TW_COMPARE(b_weight, a_weight) : strcmp(a->name, b->name);
}

bool tw_calls_sum_nodes(struct tw_calls *calls, size_t paint_count)
{
    struct descent descent = {0};
    const bool fine = start_descent(&descent, paint_count) &&
                      TW_EXTEND(&calls->nodes, paint_count) &&
                      TW_EXTEND(&calls->node_of, paint_count);
    for (size_t i = 0; i < calls->paths->count && fine; i++) {
        const struct tw_activity *path = &calls->paths->items[i];
        struct tw_call_node *node = &calls->nodes.items[calls->paints[i]];
        node->paint = calls->paints[i];
        node->name = path->name;
        node->exclusive += (double)path->exclusive;
        if (descend(&descent, path->depth, node->paint))
            node->inclusive += (double)path->inclusive;
    }
    free_descent(&descent);
    TW_SORT(&calls->nodes, compare_nodes);
    while (calls->nodes.count > 0 && !calls->nodes.items[calls->nodes.count - 1].name)
        calls->nodes.count--;
    for (uint32_t i = 0; i < calls->nodes.count; i++)
        calls->node_of.items[calls->nodes.items[i].paint] = i;
    return fine;
}

static uint32_t node_of_path(const struct tw_calls *calls, size_t path)
{
    return calls->node_of.items[calls->paints[path]];
}

/* The arcs are a square, by caller and then callee, with one more for the paths that add to none.
 */
static void sum_arcs(struct tw_calls *calls, struct descent *descent)
{
    const uint32_t kept = (uint32_t)calls->kept;
    for (size_t i = 0; i < calls->paths->count; i++) {
        const struct tw_activity *path = &calls->paths->items[i];
        const uint32_t callee = node_of_path(calls, i);
        uint32_t above = callee < kept ? path->parent : TW_NONE;
        while (above != TW_NONE && node_of_path(calls, above) >= kept)
            above = calls->paths->items[above].parent;
        const uint32_t number =
            above == TW_NONE ? kept * kept : node_of_path(calls, above) * kept + callee;
        struct tw_call_arc *arc = &calls->arcs.items[number];
        arc->caller = above == TW_NONE ? 0 : node_of_path(calls, above);
        arc->callee = callee;
        arc->calls += path->count;
        arc->is_indirect |= above != path->parent;
        if (descend(descent, path->depth, number))
            arc->ticks += (double)path->inclusive;
    }
}

static int compare_arcs(const void *left, const void *right)
{
    const struct tw_call_arc *a = left;
    const struct tw_call_arc *b = right;
    if (a->ticks != b->ticks)
        return TW_COMPARE(b->ticks, a->ticks);
    return a->caller != b->caller ? TW_COMPARE(a->caller, b->caller)
                                  : TW_COMPARE(a->callee, b->callee);
}

static bool keep_heaviest(struct tw_calls *calls, size_t arcs_max)
{
    bool *has_caller = calloc(calls->kept + 1, sizeof *has_caller);
    if (!has_caller)
        return false;
    TW_SORT(&calls->arcs, compare_arcs);
    size_t count = 0;
    size_t spare = arcs_max - TW_MIN(arcs_max, calls->kept);
    calls->dropped_arcs = 0;
    for (size_t i = 0; i < calls->arcs.count; i++) {
        const struct tw_call_arc arc = calls->arcs.items[i];
        if (arc.calls == 0 && arc.ticks == 0)
            continue;
        const bool is_first = arc.caller != arc.callee && !has_caller[arc.callee];
        has_caller[arc.callee] |= is_first;
        if (!is_first && spare == 0) {
            calls->dropped_arcs++;
            continue;
        }
        spare -= !is_first;
        calls->arcs.items[count++] = arc;
    }
    calls->arcs.count = count;
    free(has_caller);
    return true;
}

bool tw_calls_prune(struct tw_calls *calls, size_t kept, size_t arcs_max)
{
    struct descent descent = {0};
    calls->kept = kept;
    calls->arcs.count = 0;
    const bool fine =
        start_descent(&descent, kept * kept + 1) && TW_EXTEND(&calls->arcs, kept * kept + 1);
    if (fine) {
        sum_arcs(calls, &descent);
        calls->arcs.count--;
    }
    free_descent(&descent);
    return fine && keep_heaviest(calls, arcs_max);
}

void tw_calls_free(struct tw_calls *calls)
{
    TW_FREE(&calls->nodes);
    TW_FREE(&calls->arcs);
    TW_FREE(&calls->node_of);
}
