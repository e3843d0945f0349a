/* Brings together what the members of a team have found in a pass. */
#ifndef TW_ANALYSIS_PASS_GATHER_H
#define TW_ANALYSIS_PASS_GATHER_H

#include "analysis/pass/pass.h"

/* After a failure the members are out of step, and can only abort. */
bool tw_pass_gather(struct tw_pass *pass, struct tw_error *error);

#endif
