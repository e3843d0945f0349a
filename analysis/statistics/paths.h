/* Finds the groups of the call paths on one location's stack. */
#ifndef TW_ANALYSIS_STATISTICS_PATHS_H
#define TW_ANALYSIS_STATISTICS_PATHS_H

#include "analysis/statistics/groups.h"
#include "tdl/catalog.h"
#include "tdl/stack.h"

struct tw_path {
    uint32_t group; /* or TW_NONE */
    uint32_t depth; /* the names on it */
    bool is_own;    /* or else its caller's: it is too deep, or a filter has left it out */
};

/* Zeroed, with the first four set, it is ready. TW_FREE frees what is known. */
struct tw_paths {
    struct tw_groups *groups;
    const struct tw_catalog *catalog;
    uint32_t depth; /* as a grouping's */
    uint32_t place;
    TW_VECTOR(struct tw_path) known; /* of the lowest frames */
};

/* The path of so many of the lowest frames. */
struct tw_path tw_paths_find(struct tw_paths *paths, const struct tw_stack *stack, size_t frames);

/* The path of an event at the point, inside another path. */
struct tw_path tw_paths_extend(struct tw_paths *paths, struct tw_path caller, uint32_t point);

/* To be called when the frame at the index goes. */
static inline void tw_paths_forget(struct tw_paths *paths, size_t index)
{
    paths->known.count = TW_MIN(paths->known.count, index);
}

#endif
