/* Books a step's time: as work, as waiting and its causes, and on the clocks of the other runs. */
#ifndef TW_ANALYSIS_WAITS_ACCOUNT_H
#define TW_ANALYSIS_WAITS_ACCOUNT_H

#include "analysis/waits/replay.h"

/* Sets the paces. */
void tw_account_start(struct tw_replay *replay);

/* Brings the player to the begin of its step's call. */
void tw_account_work(struct tw_replay *replay, struct tw_player *player);

/* From when on an operation of the step lets others go on. */
void tw_account_origin(const struct tw_replay *replay, const struct tw_player *player,
                       const struct tw_operation *operation, struct tw_origin *origin);

/* Brings the player to the call's end, once all that it depended on is known. */
void tw_account_call(struct tw_replay *replay, struct tw_player *player);

#endif
