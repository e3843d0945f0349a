/* Fills the digester's step, and puts one after the other into its location's digest. */
#ifndef TW_ANALYSIS_WAITS_STEPPING_H
#define TW_ANALYSIS_WAITS_STEPPING_H

#include "analysis/waits/digester.h"

static inline void tw_stepping_spend(struct tw_digester *digester, uint32_t subject, int64_t ticks)
{
    struct tw_step *step = &digester->step;
    uint32_t *place = &digester->places[subject];
    if (*place > 0)
        step->spent.items[*place - 1].ticks += ticks;
    else if (ticks > 0 && TW_PUSH(&step->spent, (struct tw_spent){subject, ticks}))
        *place = (uint32_t)step->spent.count;
    else
        tw_digester_has(digester, ticks == 0);
}

/* The first edge of the window behind the step's start. */
static inline int64_t tw_stepping_edge(const struct tw_digester *digester)
{
    const struct tw_window window = digester->digest->window;
    const int64_t start = digester->step.start;
    return start < window.from ? window.from : start < window.to ? window.to : INT64_MAX;
}

/* Ends the step here, with no call. */
void tw_stepping_cut(struct tw_digester *digester);

/* Only a little may come between an early operation and its step's call, and all of one subject. */
void tw_stepping_pass_between(struct tw_digester *digester, uint32_t subject, int64_t ticks);

/* The record in hand has been counted, and is the call's first. */
void tw_stepping_open_call(struct tw_digester *digester, enum tw_call_state state, uint32_t point,
                           size_t depth);

/* One without operations is no step, and counts as any other activity does. */
void tw_stepping_close_call(struct tw_digester *digester);

void tw_stepping_end_location(struct tw_digester *digester);

#endif
