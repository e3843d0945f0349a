/* Who sent how much to whom, from the sends in a window. Where a format's sends do not name their
 * receivers, the matched messages tell, and the parties are locations instead of ranks. */
#ifndef TW_ANALYSIS_CHARTS_TRAFFIC_H
#define TW_ANALYSIS_CHARTS_TRAFFIC_H

#include "analysis/waits/waits.h"

struct tw_pair {
    uint64_t job;
    uint64_t sender; /* these two: a party's number, shifted */
    uint64_t receiver;
    uint64_t messages;
    uint64_t bytes;
};

struct tw_pairs {
    uint64_t bins_max; /* parties are joined by powers of two until they fit; 0 for no limit */
    unsigned shift;
    uint64_t parties; /* above the number of each */
    uint64_t unaddressed;
    bool has_failed;
    struct tw_interner keys;
    TW_VECTOR(struct tw_pair) list;
};

/* It must stay in place during the pass. */
struct tw_traffic {
    /* Set by the caller; the rest is zeroed. */
    struct tw_window window;
    uint64_t bins_max;

    /* Once it is finished, these are sorted by job, sender and receiver. */
    struct tw_pairs pairs;
    uint32_t *order; /* the location of each party; NULL if the parties are ranks */

    const struct tw_trace *trace;
    struct tw_waits *waits;
    TW_VECTOR(uint32_t) party_of; /* by location, if they are the parties */
};

bool tw_traffic_start(struct tw_traffic *traffic, struct tw_pass *pass, struct tw_error *error);
bool tw_traffic_finish(struct tw_traffic *traffic, struct tw_error *error);
void tw_traffic_free(struct tw_traffic *traffic);

/* The location's party, not shifted; negative if it has none. */
int64_t tw_traffic_party(const struct tw_traffic *traffic, uint32_t location);

#endif
