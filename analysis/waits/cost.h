/* What the probe has added to the time between a record and the one before. */
#ifndef TW_ANALYSIS_WAITS_COST_H
#define TW_ANALYSIS_WAITS_COST_H

#include "tdl/catalog.h"
#include "tdl/event.h"

/* A hold is counted with the stretch that it starts, which ends within the same step. */
static inline uint64_t tw_cost_ps(const struct tw_port_cost *cost, const struct tw_event *event,
                                  double tick_ps)
{
    if (event->kind == TW_KIND_HOLD)
        return (uint64_t)TW_MIN((double)(tw_event_end(event) - event->time) * tick_ps, 0x1p56);
    if (!tw_kind_is_event(event->kind))
        return 0;
    return (uint32_t)cost->event_ps + (uint64_t)(uint32_t)cost->value_ps * event->value_count;
}

#endif
