/* Takes the probes' cost out of a trace. The replay works out when each call would have begun and
 * ended without it, and leaves these times as anchors. The records between them move up by the
 * cost of those before. */
#ifndef TW_ANALYSIS_WAITS_COMPENSATION_H
#define TW_ANALYSIS_WAITS_COMPENSATION_H

#include "tdl/trace.h"

struct tw_replay;
struct tw_player;

/* For the call that has just ended, and that was entered at that time without the probes. */
void tw_anchor_put(struct tw_replay *replay, struct tw_player *player, double entered);

/* Gives a temporary trace, whose locations state no cost. The caller keeps the original. */
struct tw_trace *tw_trace_compensate(struct tw_trace *trace, struct tw_error *error);

#endif
