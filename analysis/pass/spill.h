/* What an analysis notes about each location during a pass, to go through it in another order
 * afterwards: numbered streams of blocks, in a temporary file. */
#ifndef TW_ANALYSIS_PASS_SPILL_H
#define TW_ANALYSIS_PASS_SPILL_H

#include "analysis/pass/team.h"

struct tw_spill;

struct tw_spill *tw_spill_new(size_t streams, struct tw_error *error);
void tw_spill_free(struct tw_spill *spill);

/* A size from which a block is worth putting, and at which one of each stream fits in memory. */
size_t tw_spill_block_bytes(const struct tw_spill *spill);

/* Appends a block to the stream, unless it is empty, and empties the buffer. Threads may do this at
 * once for different streams. */
bool tw_spill_put(struct tw_spill *spill, size_t stream, struct tw_buffer *block,
                  struct tw_error *error);

/* Overwrites a part of a block that the calling thread has put. */
bool tw_spill_patch(struct tw_spill *spill, size_t stream, size_t index, size_t offset,
                    const void *bytes, size_t size, struct tw_error *error);

size_t tw_spill_count_blocks(const struct tw_spill *spill, size_t stream);

/* Replaces what the buffer holds. */
bool tw_spill_get(const struct tw_spill *spill, size_t stream, size_t index,
                  struct tw_buffer *block, struct tw_error *error);

/* Moves all blocks to the team's first member. No two members may have blocks of one stream. */
bool tw_spill_gather(struct tw_spill *spill, struct tw_team *team, struct tw_error *error);

#endif
