/* Reads untrusted bytes, which it does not own. A read past the end gives zero and marks the
 * cursor as failed, so that a caller can read many fields and check once. */
#ifndef TW_BASE_CURSOR_H
#define TW_BASE_CURSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct tw_cursor {
    const uint8_t *at;
    size_t left;
    bool failed;
};

static inline struct tw_cursor tw_cursor_over(const void *bytes, size_t size)
{
    return (struct tw_cursor){bytes, size, false};
}

static inline uint64_t tw_cursor_fail(struct tw_cursor *cursor)
{
    cursor->left = 0;
    cursor->failed = true;
    return 0;
}

/* Splits off the next bytes; empty if there are too few. */
static inline struct tw_cursor tw_cursor_take(struct tw_cursor *cursor, uint64_t size)
{
    if (size > cursor->left)
        size = tw_cursor_fail(cursor);
    const struct tw_cursor part = {cursor->at, (size_t)size, cursor->failed};
    if (size > 0)
        cursor->at += size;
    cursor->left -= (size_t)size;
    return part;
}

/* False, with nothing copied, if there are too few. */
static inline bool tw_cursor_copy(struct tw_cursor *cursor, void *bytes, size_t size)
{
    const struct tw_cursor part = tw_cursor_take(cursor, size);
    if (!part.failed)
        memcpy(bytes, part.at, size);
    return !part.failed;
}

static inline uint64_t tw_little_endian(const uint8_t *bytes, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value |= (uint64_t)bytes[i] << 8 * i;
    return value;
}

static inline uint64_t tw_cursor_little(struct tw_cursor *cursor, size_t size)
{
    const struct tw_cursor part = tw_cursor_take(cursor, size);
    return tw_little_endian(part.at, part.left);
}

static inline uint64_t tw_cursor_varint(struct tw_cursor *cursor)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && cursor->left > 0; shift += 7) {
        const uint8_t byte = *cursor->at++;
        cursor->left--;
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return value;
    }
    return tw_cursor_fail(cursor);
}

/* A varint that must not exceed most. */
static inline uint32_t tw_cursor_bounded(struct tw_cursor *cursor, uint32_t most)
{
    const uint64_t value = tw_cursor_varint(cursor);
    return (uint32_t)(value <= most ? value : tw_cursor_fail(cursor));
}

static inline int64_t tw_unzigzag(uint64_t value)
{
    return (int64_t)(value >> 1 ^ (value & 1 ? UINT64_MAX : 0));
}

static inline int64_t tw_cursor_signed(struct tw_cursor *cursor)
{
    return tw_unzigzag(tw_cursor_varint(cursor));
}

/* Bytes behind their length. */
static inline struct tw_cursor tw_cursor_sized(struct tw_cursor *cursor)
{
    return tw_cursor_take(cursor, tw_cursor_varint(cursor));
}

#endif
