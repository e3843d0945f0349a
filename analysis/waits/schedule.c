#include "analysis/waits/schedule.h"

bool tw_schedule_start(struct tw_schedule *schedule, size_t locations)
{
    *schedule = (struct tw_schedule){.leaves = 1};
    while (schedule->leaves < locations)
        schedule->leaves *= 2;
    schedule->standings = calloc(schedule->leaves, sizeof *schedule->standings);
    schedule->tree = calloc(2 * schedule->leaves, sizeof *schedule->tree);
    if (!schedule->standings || !schedule->tree || !TW_RESERVE(&schedule->changed, locations) ||
        !TW_RESERVE(&schedule->runnable, locations))
        return false;
    for (size_t i = 0; i < schedule->leaves; i++)
        schedule->standings[i] = (struct tw_standing){INT64_MAX, INT64_MIN, false};
    for (size_t i = 0; i < 2 * schedule->leaves; i++)
        schedule->tree[i].key = INT64_MAX;
    return true;
}

void tw_schedule_free(struct tw_schedule *schedule)
{
    free(schedule->standings);
    free(schedule->tree);
    TW_FREE(&schedule->changed);
    TW_FREE(&schedule->runnable);
}

static void update(struct tw_schedule *schedule, uint32_t location)
{
    struct tw_heap_entry *tree = schedule->tree;
    struct tw_heap_entry earliest = {schedule->standings[location].until, location};
    schedule->standings[location].is_changed = false;
    for (size_t node = schedule->leaves + location;
         tree[node].key != earliest.key || tree[node].item != earliest.item; node /= 2) {
        tree[node] = earliest;
        if (node == 1)
            break;
        const size_t left = node & ~(size_t)1;
        earliest = tree[left + (tree[left + 1].key < tree[left].key)];
    }
}

uint32_t tw_schedule_next(struct tw_schedule *schedule)
{
    if (schedule->runnable.count > 0)
        return schedule->runnable.items[--schedule->runnable.count];
    while (schedule->changed.count > 0)
        update(schedule, schedule->changed.items[--schedule->changed.count]);
    const struct tw_heap_entry earliest = schedule->tree[1];
    if (earliest.key == INT64_MAX)
        return TW_NONE;
    schedule->standings[earliest.item].granted = earliest.key;
    tw_schedule_set(schedule, (uint32_t)earliest.item, INT64_MAX);
    return (uint32_t)earliest.item;
}
