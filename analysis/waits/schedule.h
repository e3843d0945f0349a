/* Chooses which location the replay goes on with. Each runs until it needs what another has not yet
 * done, and then stands until it is woken or its time has come. That is when none can run and it
 * stands at the earliest time, so that all the others have done what lies before. */
#ifndef TW_ANALYSIS_WAITS_SCHEDULE_H
#define TW_ANALYSIS_WAITS_SCHEDULE_H

#include "base/heap.h"
#include "base/interner.h"

struct tw_standing {
    int64_t until;   /* INT64_MAX while it runs, or is over */
    int64_t granted; /* the latest time that has come for it */
    bool is_changed;
};

struct tw_schedule {
    struct tw_standing *standings;
    size_t leaves;
    struct tw_heap_entry *tree; /* each node has the earliest below it; the root is node 1 */
    TW_VECTOR(uint32_t) changed;
    TW_VECTOR(uint32_t) runnable;
};

/* None runs or stands yet. False when memory runs out; it is to be freed in any case. */
bool tw_schedule_start(struct tw_schedule *schedule, size_t locations);
void tw_schedule_free(struct tw_schedule *schedule);

static inline void tw_schedule_set(struct tw_schedule *schedule, uint32_t location, int64_t until)
{
    struct tw_standing *standing = &schedule->standings[location];
    if (!standing->is_changed)
        schedule->changed.items[schedule->changed.count++] = location;
    standing->is_changed = true;
    standing->until = until;
}

/* Whether that time has come for the running location. If not, it now stands. */
static inline bool tw_schedule_reach(struct tw_schedule *schedule, uint32_t location, int64_t time)
{
    if (time <= schedule->standings[location].granted)
        return true;
    tw_schedule_set(schedule, location, time);
    return false;
}

/* It does no harm to wake one that waits for something else, or for nothing. */
static inline void tw_schedule_wake(struct tw_schedule *schedule, uint32_t location)
{
    if (schedule->standings[location].until == INT64_MAX)
        return;
    tw_schedule_set(schedule, location, INT64_MAX);
    schedule->runnable.items[schedule->runnable.count++] = location;
}

/* TW_NONE when all are over. */
uint32_t tw_schedule_next(struct tw_schedule *schedule);

#endif
