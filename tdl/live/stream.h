/* The blocks that a live feed has besides those of a file. docs/reference/protocols.md explains
 * them. */
#ifndef TW_TDL_LIVE_STREAM_H
#define TW_TDL_LIVE_STREAM_H

#include "tdl/catalog.h"
#include "tdl/twt.h"

enum tw_stream_block {
    TW_STREAM_HORIZON = 'h',
    TW_STREAM_STANDING = 's',
    TW_STREAM_OMITTED = 'o', /* the head of a chunk in which nothing can meet the filter */
    /* These two are texts from the subscriber's own helper. */
    TW_STREAM_NOTICE = 'n',
    TW_STREAM_FAILURE = 'f',
};

/* The flags that a standing begins with. */
enum {
    TW_STANDING_IS_FIRST = 1 << 0,   /* what came before was not meant for this subscriber */
    TW_STANDING_HAS_STACKS = 1 << 1, /* it lists the open activities */
};

/* All that one location has offered so far. */
struct tw_feed_tally {
    uint64_t chunks;
    uint64_t events;      /* with those that its gaps report */
    uint64_t latest_gap;  /* the number of chunks up to the latest that had a gap, */
    uint64_t latest_late; /* and up to the latest that began behind the horizon */
    int64_t first_time;
    int64_t last_time;
    int64_t end_time;
    uint32_t clock_error;
};

void tw_feed_tally_add(struct tw_feed_tally *tally, const struct tw_chunk_head *head,
                       int64_t horizon);

/* What is not sound fails the cursor. */
void tw_feed_tally_write(struct tw_buffer *out, const struct tw_feed_tally *tally);
struct tw_feed_tally tw_feed_tally_read(struct tw_cursor *cursor);

/* The caller appends the payload between these two. The first gives the block's offset. */
size_t tw_stream_begin_block(struct tw_buffer *out);
void tw_stream_end_block(struct tw_buffer *out, size_t offset, unsigned type);

void tw_stream_put_text(struct tw_buffer *out, unsigned type, const char *text);

/* Splits off the next block. False, with nothing taken, if it is not whole; the stream has failed
 * if it is damaged. */
bool tw_stream_take_block(struct tw_cursor *stream, uint32_t *type, struct tw_cursor *payload);

/* Reads a block of definitions, counts its bytes, and gives stand-ins to numbers that it passes
 * over. False when memory runs out. */
bool tw_stream_define(struct tw_catalog *catalog, uint64_t *definition_bytes,
                      struct tw_cursor *payload);

/* Every point and location takes room in the definitions, which so bound their numbers. */
static inline uint32_t tw_stream_number_limit(uint64_t definition_bytes)
{
    return (uint32_t)(definition_bytes < INT32_MAX ? definition_bytes : INT32_MAX) + 1;
}

#endif
