/* The layout of a .twt file, for its writer and its reader. docs/reference/trace-format.md explains
 * it. */
#ifndef TW_TDL_TWT_H
#define TW_TDL_TWT_H

#include "base/buffer.h"
#include "base/cursor.h"

#define TW_TWT_MAGIC "\x89TWT\r\n\x1a\n"
#define TW_BLOCK_MARKER "\xf7twb"

enum {
    TW_TWT_VERSION = 1,
    TW_TWT_MAGIC_BYTES = 8,
    TW_TWT_HEADER_BYTES = 12,
    TW_BLOCK_MARKER_BYTES = 4,
    TW_BLOCK_HEADER_BYTES = 24,
    TW_BLOCK_BYTES_MAX = 1 << 30,
    TW_TAIL_BYTES = TW_BLOCK_HEADER_BYTES + 8,
    TW_CHUNK_RAW_BYTES_MAX = 1 << 28,
    /* For the reason why a stretch of a recording may lack events. */
    TW_DOUBT_BYTES = 128,
};

/* A reader passes over a type that it does not know only if that is a lower-case letter. */
enum tw_block_type {
    TW_BLOCK_DESCRIPTION = 'D',
    TW_BLOCK_DEFINITIONS = 'N',
    TW_BLOCK_CHUNK = 'C',
    TW_BLOCK_END = 'E',
    TW_BLOCK_CONTINUED = 'c',
    TW_BLOCK_INDEX = 'i',
    TW_BLOCK_PART = 'p',
    TW_BLOCK_TAIL = 't',
};

struct tw_block_header {
    uint32_t type;
    uint32_t size;
    uint64_t checksum;
};

/* A seam is a chunk that is there only to make a part of a recording whole. */
enum tw_seam {
    TW_SEAM_NONE,
    TW_SEAM_START, /* it inherits what was open */
    TW_SEAM_END,   /* its exit closes what goes on in the next part */
};

/* What a chunk says of itself, and the index of each chunk. */
struct tw_chunk_head {
    uint32_t location;
    uint32_t sequence; /* among the location's chunks */
    int64_t first_time;
    int64_t last_time;
    int64_t end_time; /* later than last_time if the chunk ends in a gap or a hold */
    uint32_t clock_error;
    uint32_t records;
    uint32_t events;
    uint32_t message_events;
    uint32_t gaps;
    enum tw_seam seam;
    uint64_t lost;
    uint64_t held;
    uint32_t point_limit; /* every point in the chunk is below this */
    uint32_t raw_bytes;
};

/* A block is made in a buffer of its own. The first call empties that and leaves room for the
 * header, which the second fills in. */
struct tw_buffer *tw_block_start(struct tw_buffer *block);
void tw_block_seal(struct tw_buffer *block, enum tw_block_type type);

/* Appends a whole sealed block. */
void tw_block_put(struct tw_buffer *out, enum tw_block_type type, const void *payload, size_t size);

/* Splits the next off a run of blocks that this process has sealed. */
struct tw_cursor tw_block_take(struct tw_cursor *blocks);

static inline struct tw_cursor tw_block_payload(struct tw_cursor block)
{
    tw_cursor_take(&block, TW_BLOCK_HEADER_BYTES);
    return block;
}

/* False if these TW_BLOCK_HEADER_BYTES are no header. */
bool tw_block_header_read(const uint8_t *bytes, struct tw_block_header *header);

/* Reads a whole block's payload. False if it is cut or damaged; payload->failed if memory ran out.
 */
bool tw_block_read(int descriptor, uint64_t offset, uint64_t file_size,
                   struct tw_block_header *header, struct tw_buffer *payload);

void tw_chunk_head_write(struct tw_buffer *out, const struct tw_chunk_head *head);

/* Numbers of points and locations must be below limit. */
bool tw_chunk_head_read(struct tw_cursor *cursor, uint32_t limit, struct tw_chunk_head *head);

/* Of a block that this process has sealed. */
struct tw_chunk_head tw_chunk_head_of(struct tw_cursor block);

#endif
