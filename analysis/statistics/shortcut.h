/* Most instances begin and end in one chunk, and inside no other of their name. Their figures fit
 * narrow sums until the chunk ends, and short ones have few different durations. So they are noted
 * here first, which is much faster than adding each to its group. */
#ifndef TW_ANALYSIS_STATISTICS_SHORTCUT_H
#define TW_ANALYSIS_STATISTICS_SHORTCUT_H

#include "tdl/stack.h"

enum {
    TW_REPEAT_BITS = 11
};

struct tw_known_name {
    uint32_t group;
    uint32_t place_plus_one; /* for which the group holds */
    uint64_t count;          /* this and the rest: in the chunk */
    int64_t inclusive;
    int64_t exclusive;
    struct tw_effort effort;
    struct tw_effort own;
};

/* So many instances of the group had this duration. */
struct tw_repeat {
    int64_t duration;
    uint32_t group;
    uint32_t count;
};

struct tw_shortcut {
    struct tw_known_name *names;
    uint32_t *used_names; /* those with a count */
    size_t used_count;
    struct tw_repeat repeats[1 << TW_REPEAT_BITS];
};

#endif
