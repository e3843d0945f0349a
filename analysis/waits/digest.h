/* The observer that writes each location's steps. */
#ifndef TW_ANALYSIS_WAITS_DIGEST_H
#define TW_ANALYSIS_WAITS_DIGEST_H

#include "analysis/pass/pass.h"
#include "analysis/waits/step.h"
#include "analysis/waits/subjects.h"

enum {
    TW_CHANNEL_BUCKETS = 1 << 16
};

/* How many of each the channels with one hash have. That tells of most sends and receives if their
 * other side is never to come. */
struct tw_channel_bucket {
    uint64_t sends;
    uint64_t receives;
};

enum tw_trait {
    TW_TRAIT_INIT = 1 << 0, /* these two are numbered as the phases are */
    TW_TRAIT_FINALIZE = 1 << 1,
    TW_TRAIT_ACTIVE = 1 << 2, /* it has more than counters and marks */
};

/* Zeroed, with the first five set, it is ready to start. */
struct tw_digest {
    struct tw_trace *trace;
    struct tw_window window;
    const char *condition; /* or NULL */
    bool counts_records;
    bool keeps_each_call; /* so that no operation is early */

    struct tw_subjects subjects;
    struct tw_spill *spill; /* a stream for each location */
    int64_t *longest;       /* by subject: the most time that one location spends on it */
    struct tw_channel_bucket *buckets;
    uint8_t *traits; /* by location */
};

/* It is to be freed whether or not this fails. */
bool tw_digest_start(struct tw_digest *digest, struct tw_pass *pass, struct tw_error *error);
void tw_digest_free(struct tw_digest *digest);

#endif
