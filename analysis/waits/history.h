/* What a location has lately spent its time on, and from that, what is to blame for a wait.
 *
 * Two locations that were in step at one time have spent the same time since. What the late one
 * spent more on than the waiting one is the cause. A wait enters the history as its causes, which
 * so pass along a chain of waits to its end. */
#ifndef TW_ANALYSIS_WAITS_HISTORY_H
#define TW_ANALYSIS_WAITS_HISTORY_H

#include "base/vector.h"

#include <stdint.h>

enum {
    TW_BLAMES_MAX = 8,
    TW_PARTNERS = 16,
    TW_HORIZON_STEPS = 64,
};

/* It starts where the one before ends. */
struct tw_episode {
    int64_t end;
    uint32_t location;
    uint32_t subject;
};

/* A place in a history. */
struct tw_recall {
    uint64_t count;
    int64_t aligned; /* when it last went on together with all others */
    int64_t horizon; /* it is not searched further back */
    uint64_t horizon_count;
};

struct tw_history {
    struct tw_episode *ring; /* the owner's */
    uint64_t mask;
    struct tw_recall now;
    int64_t time;
    int64_t next_horizon;
    uint64_t next_horizon_count;
    uint32_t steps;
    struct {
        uint32_t location; /* plus one */
        int64_t time;
    } waited_for[TW_PARTNERS];
};

struct tw_blame {
    uint32_t location;
    uint32_t subject;
    int64_t ticks;
};

/* The capacity is a power of two. */
void tw_history_start(struct tw_history *history, struct tw_episode *ring, size_t capacity,
                      int64_t time);

static inline void tw_history_add(struct tw_history *history, uint32_t location, uint32_t subject,
                                  int64_t ticks)
{
    history->time += ticks;
    if (ticks > 0)
        history->ring[history->now.count++ & history->mask] =
            (struct tw_episode){history->time, location, subject};
}

static inline void tw_history_end_step(struct tw_history *history)
{
    if (++history->steps % TW_HORIZON_STEPS == 0) {
        history->now.horizon = history->next_horizon;
        history->now.horizon_count = history->next_horizon_count;
        history->next_horizon = history->time;
        history->next_horizon_count = history->now.count;
    }
}

void tw_history_note_wait(struct tw_history *history, uint32_t partner, int64_t time);

/* When it last waited for the partner, if that is known and no later than the limit. */
int64_t tw_history_last_wait(const struct tw_history *history, uint32_t partner, int64_t limit);

/* Working memory. Zeroed, it is ready to start. */
struct tw_scales {
    struct tw_blame *pans; /* by a hash of location and subject */
    uint32_t mask;
    TW_VECTOR(uint32_t) used;
    struct tw_balance_of_subject {
        double excess;
        double lack;
    } * balances; /* by subject: of its pans on all locations */
};

/* For histories of that capacity. False when memory runs out. */
bool tw_scales_start(struct tw_scales *scales, size_t capacity, size_t subjects);
void tw_scales_free(struct tw_scales *scales);

struct tw_suspect {
    const struct tw_history *history;
    struct tw_recall recall;
    int64_t time; /* of that */
    uint32_t location;
};

/* Shares the ticks out, the largest part first, and gives the number of parts. That is 0 if the
 * histories say nothing. */
size_t tw_scales_weigh(struct tw_scales *scales, struct tw_suspect late, struct tw_suspect waiting,
                       int64_t since, int64_t ticks, struct tw_blame blames[TW_BLAMES_MAX]);

#endif
