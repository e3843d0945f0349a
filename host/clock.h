/* Maps one probe's local ticks to global time, along the line through its last two marks, and
 * bounds the error of that. docs/reference/protocols.md derives the bound. */
#ifndef TW_HOST_CLOCK_H
#define TW_HOST_CLOCK_H

#include "host/marks.h"

#include <math.h>

/* Zeroed, with its first five fields set, it is ready. It can map once it has two marks. */
struct tw_clock {
    double tick_ns; /* nominal */
    int64_t period_ns;
    double cable_ns;
    double cable_error_ns;
    double unevenness; /* the share by which a tick may be longer than the mean */
    uint64_t mark_count;
    struct tw_mark before;
    struct tw_mark last;
    int64_t last_ns; /* when the last mark left the generator */
    double slope_ns;
    double step_ns; /* of global time between the two marks, at most */
};

/* Takes the first mark of a series, which left the generator at that time. */
void tw_clock_join(struct tw_clock *clock, struct tw_mark mark, int64_t global_ns, double step_ns);

/* False, and nothing changes, if the mark does not follow from the last. */
bool tw_clock_add(struct tw_clock *clock, struct tw_mark mark);

static inline int64_t tw_clock_global_ns(const struct tw_clock *clock, int64_t local_ticks)
{
    const double offset_ns = (double)(local_ticks - clock->last.local_ticks) * clock->slope_ns;
    return clock->last_ns + llrint(offset_ns + clock->cable_ns);
}

/* The most by which a time in this stretch can be off. */
uint32_t tw_clock_bound_ns(const struct tw_clock *clock, int64_t from_ticks, int64_t to_ticks);

#endif
