/* Turns the operations of tdl/vocabulary.h into those of the digester's step. A request is followed
 * to its end, and its start then corrected: a wildcard gets its true channel, and what was
 * cancelled is made void. */
#ifndef TW_ANALYSIS_WAITS_OPERATIONS_H
#define TW_ANALYSIS_WAITS_OPERATIONS_H

#include "analysis/waits/digester.h"

void tw_operations_start(struct tw_digester *digester);

/* For a send, a receive, or a mark with this role. True if it lets another location go on. */
bool tw_operations_take(struct tw_digester *digester, const struct tw_event *event, uint32_t role);

/* One that no record stands for. */
void tw_operations_add(struct tw_digester *digester, enum tw_act act, uint64_t first,
                       uint64_t second, uint64_t third);

/* The step has been put into the block, which will have this index. */
void tw_operations_stored(struct tw_digester *digester, size_t block);

void tw_operations_end_location(struct tw_digester *digester);

#endif
