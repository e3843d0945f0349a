#include "analysis/statistics/paths.h"

struct tw_path tw_paths_extend(struct tw_paths *paths, struct tw_path caller, uint32_t point)
{
    const struct tw_point *called = &paths->catalog->points.items[point];
    caller.is_own = false;
    if (called->role == TW_ROLE_LEFT_OUT || (paths->depth > 0 && caller.depth == paths->depth))
        return caller;
    if (caller.depth == TW_PATH_DEPTH_MAX) {
        paths->groups->failure = TW_GROUPS_TOO_DEEP;
        return caller;
    }
    const struct tw_group_key key = {caller.group, paths->place, called->name};
    return (struct tw_path){tw_groups_find(paths->groups, key, NULL), caller.depth + 1, true};
}

struct tw_path tw_paths_find(struct tw_paths *paths, const struct tw_stack *stack, size_t frames)
{
    const struct tw_path none = {.group = TW_NONE};
    if (!TW_RESERVE(&paths->known, frames)) {
        tw_groups_require(paths->groups, false);
        return none;
    }
    struct tw_path *known = paths->known.items;
    for (size_t i = paths->known.count; i < frames; i = ++paths->known.count)
        known[i] = tw_paths_extend(paths, i > 0 ? known[i - 1] : none, stack->items[i].point);
    return frames > 0 ? known[frames - 1] : none;
}
