/* The processes that mpirun has started to share an analysis. MPI itself stays in a plug-in. */
#ifndef TW_ANALYSIS_PASS_TEAM_H
#define TW_ANALYSIS_PASS_TEAM_H

#include "analysis/pass/team_plugin.h"
#include "base/buffer.h"

struct tw_team {
    int member; /* the first is 0 */
    int size;
    const struct tw_team_plugin *plugin;
};

/* Whether a launcher has started this very process as one of several. */
bool tw_team_is_launched(void);

/* Whether that launcher has made it the first. */
bool tw_team_is_first(void);

bool tw_team_join(struct tw_team *team, struct tw_error *error);
void tw_team_leave(struct tw_team *team);

/* Ends all members, with that status. */
_Noreturn void tw_team_abort(struct tw_team *team, int status);

/* All members call this. Gives the first who is not fine, or the size if all are. */
int tw_team_first_failed(struct tw_team *team, bool is_fine);

/* All members call this. Whether they all have the same number. */
bool tw_team_agrees(struct tw_team *team, uint64_t number);

void tw_team_send(struct tw_team *team, const void *bytes, size_t size);

/* For the first member. Replaces what the buffer holds; false when memory runs out. */
bool tw_team_receive(struct tw_team *team, int member, struct tw_buffer *bytes);

#endif
