/* Adds a wait to the results, with its bounds and its causes. */
#ifndef TW_ANALYSIS_WAITS_TALLY_H
#define TW_ANALYSIS_WAITS_TALLY_H

#include "analysis/waits/replay.h"

/* For that span of the player's call. It adds the wait to the history too. */
void tw_tally_wait(struct tw_replay *replay, struct tw_player *player, struct tw_window span);

/* Nobody knows what such a call waited for, so it stands as its own cause. */
void tw_tally_never_ended(struct tw_replay *replay, struct tw_player *player);

/* For a call that has received: earlier waits for messages that were sent later than its own. */
void tw_tally_wrong_order(struct tw_replay *replay, struct tw_player *player);

#endif
