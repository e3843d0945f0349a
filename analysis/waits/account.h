/* Books a step's time: as work, as waiting and its causes, and on the clocks of the other runs. */
#ifndef TW_ANALYSIS_WAITS_ACCOUNT_H
#define TW_ANALYSIS_WAITS_ACCOUNT_H

#include "analysis/waits/replay.h"

/* Sets the paces. */
void tw_account_start(struct tw_replay *replay);

/* Brings the player to the begin of its step's call. */
void tw_account_work(struct tw_replay *replay, struct tw_player *player);

/* And to its end, once all that it depended on is known. */
void tw_account_call(struct tw_replay *replay, struct tw_player *player);

#endif
