/* The activities that are open on one location, oldest first. A zeroed stack is empty.
 *
 * An end closes the latest open activity of its name and no other, so marked activities may
 * overlap functions. A gap or an exit closes them all. */
#ifndef TW_TDL_STACK_H
#define TW_TDL_STACK_H

#include "base/vector.h"
#include "tdl/event.h"

enum {
    TW_DEPTH_MAX = 1 << 20,
    /* How far below the top an end looks for its begin. */
    TW_OVERLAP_MAX = 4096,
};

/* What the port did in a time. An event costs before its time is read, and its values after. */
struct tw_effort {
    uint32_t steps; /* from one event to the next */
    uint32_t values;
};

struct tw_frame {
    int64_t begin;
    uint32_t point;
    uint32_t name;
    bool inherited;
    /* The rest is kept only while a chunk is walked. */
    bool counted;
    bool outermost;
    struct tw_effort own;    /* in its exclusive time */
    struct tw_effort before; /* in the chunk, before it began */
    int64_t exclusive;
};

struct tw_stack {
    struct tw_frame *items;
    size_t count;
    size_t capacity;
};

/* The index of the frame that an end of this name closes, or the count if there is none. */
static inline size_t tw_stack_find(const struct tw_stack *stack, uint32_t name)
{
    const size_t lowest = stack->count - TW_MIN(stack->count, TW_OVERLAP_MAX);
    for (size_t i = stack->count; i > lowest; i--) {
        if (stack->items[i - 1].name == name)
            return i - 1;
    }
    return stack->count;
}

static inline void tw_stack_remove(struct tw_stack *stack, size_t index)
{
    for (stack->count--; index < stack->count; index++)
        stack->items[index] = stack->items[index + 1];
}

/* The record that opened it, without its values. */
static inline struct tw_event tw_frame_begin(const struct tw_frame *frame, uint32_t location)
{
    return (struct tw_event){.time = frame->begin,
                             .location = location,
                             .point = frame->point,
                             .kind = frame->inherited ? TW_KIND_INHERIT : TW_KIND_BEGIN};
}

static inline bool tw_kind_opens(unsigned kind)
{
    return kind == TW_KIND_BEGIN || kind == TW_KIND_INHERIT;
}

static inline bool tw_kind_closes_all(unsigned kind)
{
    return kind == TW_KIND_GAP || kind == TW_KIND_EXIT;
}

#endif
