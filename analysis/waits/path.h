/* The critical path. Whenever a location has waited, the longest path to it comes from the one that
 * it waited for. These turns are logged, and followed back from the end. */
#ifndef TW_ANALYSIS_WAITS_PATH_H
#define TW_ANALYSIS_WAITS_PATH_H

#include "analysis/waits/digest.h"
#include "analysis/waits/results.h"
#include "analysis/waits/waits.h"

/* From this time on the path is on this location. */
struct tw_turn {
    uint64_t before; /* the turn that led to the location that it comes from; 0 at its start */
    int64_t time;
    uint64_t location;
};

/* Numbered from 1. Zeroed, with the spill and the stream set, it is empty. */
struct tw_turns {
    struct tw_spill *spill;
    size_t stream;
    uint64_t count;
    struct tw_buffer block;
};

bool tw_turns_add(struct tw_turns *turns, struct tw_turn turn, struct tw_error *error);

struct tw_path_times {
    tw_wide *of_subjects;
    struct tw_location_times *of_locations;
    struct tw_window span;
};

/* Adds up the path that ends at this time behind this turn, and tells the listener of it. The
 * turns' spill must have an empty stream behind theirs. */
bool tw_path_follow(struct tw_turns *turns, uint64_t last, int64_t end,
                    const struct tw_digest *digest, const struct tw_wait_listener *listener,
                    struct tw_path_times *times, struct tw_error *error);

#endif
