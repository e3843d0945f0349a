/* A location's digest is a run of steps. A step is what it did since the one before, and then one
 * call, with the operations that tie it to other locations. An operation outside any call is a
 * call that takes no time.
 *
 * Programs start many requests in a row, and such calls cannot wait. So they may be a part of what
 * is done before the next call, whose step has their operations as early ones. */
#ifndef TW_ANALYSIS_WAITS_STEP_H
#define TW_ANALYSIS_WAITS_STEP_H

#include "analysis/pass/spill.h"
#include "base/cursor.h"
#include "tdl/reader.h"

/* Each has the values that are named. A channel is the four of enum tw_message_value. A slot
 * stands for a request, and is a small number from 1 on; 0 stands for none. */
enum tw_act {
    TW_ACT_SEND,       /* channel, slot, bytes */
    TW_ACT_POST,       /* channel, slot */
    TW_ACT_RECEIVE,    /* channel, whether it was posted in this call */
    TW_ACT_PROBE,      /* channel */
    TW_ACT_COMPLETE,   /* slot */
    TW_ACT_FORGET,     /* slot */
    TW_ACT_COLLECTIVE, /* enum tw_collective_act_value */
    TW_ACT_PHASE,      /* 0 for MPI_Init, 1 for MPI_Finalize */
    TW_ACT_TEAM,       /* team, the number of its barrier, size */
    TW_ACT_GIVE,       /* enum tw_handoff_value */
    TW_ACT_TAKE,       /* enum tw_handoff_value */
    TW_ACTS,
    TW_ACT_VOID = 0x80, /* added to one that did not happen, but may still define a nickname */
};

enum {
    TW_ACT_SLOT = TW_MESSAGE_CHANNEL_VALUES,
    TW_ACT_BYTES,
    TW_ACT_VALUES_MAX,
};

enum tw_collective_act_value {
    TW_ACT_OPERATION,
    TW_ACT_COMMUNICATOR,
    TW_ACT_ROOT,
    TW_ACT_HAS_RECEIVED,
    /* and the slot */
};

enum tw_handoff_value {
    TW_HANDOFF_FAMILY,
    TW_HANDOFF_NUMBER,
    TW_HANDOFF_DETAIL, /* a team's size, or enum tw_lock_detail; for ended tasks, 1 if they count
                          only within the call */
};

enum tw_family {
    TW_FAMILY_LOCK,
    TW_FAMILY_CONDITION,
    TW_FAMILY_BARRIER,
    TW_FAMILY_ENDED_TASKS,
    TW_FAMILY_THREAD_START, /* from here on a number is given only once */
    TW_FAMILY_THREAD_END,
    TW_FAMILY_TEAM,
    TW_FAMILY_TASK,
};

enum tw_lock_detail {
    TW_LOCK_SHARED = 1,
    TW_LOCK_REGAINED = 2, /* at the end of a wait for a condition */
};

struct tw_operation {
    uint8_t act;
    bool is_open; /* its channel is stored so that it can be patched */
    /* Of a message: a small number that its location has for the channel; or 0. The channel's own
     * values are there only where the number is 0, or gets its meaning. */
    bool defines;
    uint8_t nickname;
    int64_t time;
    uint64_t values[TW_ACT_VALUES_MAX];
    size_t offset; /* in the block, once it is stored */

    /* Of an early one: when its call began; and what of the time from then to the step's call is
     * spent outside calls, and is the probe's. */
    int64_t entered;
    int64_t between;
    uint64_t cost_ps;
};

struct tw_spent {
    uint32_t subject;
    int64_t ticks;
};

enum tw_step_flag {
    TW_STEP_UNWANTED = 1 << 0, /* its call does not meet the condition */
    TW_STEP_IDLE = 1 << 1,     /* what is not waiting in its call is idleness */
    TW_STEP_GAP = 1 << 2,      /* events were lost before it, so it is never made early */
    TW_STEP_COSTS = 1 << 3,
    TW_STEP_RECORDS = 1 << 4,
    TW_STEP_EARLY = 1 << 5,
    TW_STEP_UNFINISHED = 1 << 6, /* the location ended in its call, which is also idle */
};

/* How many of the location's records lie before the call; in it up to the last that lets another
 * go on; and in the rest of it. */
struct tw_step_records {
    uint64_t before;
    uint64_t early;
    uint64_t late;
};

/* Zeroed, it is empty. */
struct tw_step {
    int64_t start;
    int64_t enter;
    int64_t exit;
    uint32_t flags;
    uint32_t call; /* these two are subjects */
    uint32_t caller;
    uint32_t clock_error;
    uint32_t early;        /* how many of its first operations are */
    uint32_t between;      /* the subject between their calls */
    uint64_t work_cost_ps; /* the probe's, before the call and in it */
    uint64_t call_cost_ps;
    struct tw_step_records records;
    TW_VECTOR(struct tw_spent) spent; /* in the order in which they first ran */
    TW_VECTOR(struct tw_operation) operations;
};

void tw_step_free(struct tw_step *step);

/* A block is steps that follow each other, between its two times. */
void tw_block_open(struct tw_buffer *block, int64_t time);
void tw_step_put(struct tw_buffer *block, struct tw_step *step);
void tw_block_close(struct tw_buffer *block, int64_t time);

enum {
    TW_NICKNAMES = 128,
    TW_PATCH_BYTES = 2 + TW_MESSAGE_CHANNEL_VALUES * TW_VARINT_BYTES_MAX
};

/* The bytes that make a stored open operation one with this channel. */
void tw_operation_patch(uint8_t act, const uint64_t *channel, uint8_t patch[TW_PATCH_BYTES]);

/* Zeroed, with the first two set, it is at the start of a location's digest. */
struct tw_step_reader {
    const struct tw_spill *spill;
    uint32_t location;
    size_t next_block;
    struct tw_buffer block;
    const uint8_t *at;
    const uint8_t *end;
    int64_t time;
    int64_t block_end_time;
};

/* Passes over most steps that end before the time. At the digest's end it gives true, and no
 * step. */
bool tw_step_read(struct tw_step_reader *reader, int64_t from, struct tw_step *step, bool *has_step,
                  struct tw_error *error);

/* Steps end at the window's edges, so that their work lies wholly on one side. */
static inline bool tw_work_is_in(struct tw_window window, const struct tw_step *step)
{
    return step->start >= window.from && step->enter <= window.to;
}

static inline int64_t tw_clip(struct tw_window window, int64_t time)
{
    return TW_MIN(TW_MAX(time, window.from), window.to);
}

static inline int64_t tw_ticks_in(struct tw_window window, int64_t from, int64_t to)
{
    return tw_clip(window, to) - tw_clip(window, from);
}

#endif
