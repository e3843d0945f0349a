/* What a recording and its steering clients tell each other, in the messages of
 * tdl/metrics/protocol.h. A real is its eight bytes. */
#ifndef TW_TDL_STEERING_PROTOCOL_H
#define TW_TDL_STEERING_PROTOCOL_H

#include "tdl/metrics/protocol.h"

#define TW_STEERING_SOCKET "steering"

enum {
    TW_STEERING_PROTOCOL = 1,
    TW_STEERING_KEY_BYTES = 64,
};

enum tw_steering_wish {
    TW_WISH_HELLO = 1, /* the protocol's version, and the key, which may be empty */
    TW_WISH_FIND,      /* tags */
    TW_WISH_ATTACH,    /* an instrument's id, and 1 or 0 */
    TW_WISH_SET,       /* id, the command's number, the value */
    TW_WISH_LEAVE,     /* what it has set stays */
};

enum tw_steering_message {
    TW_TOLD_DONE = 1, /* answers a hello and a find: why not, or an empty text */
    TW_TOLD_APPEARED, /* id, process, name, tags, labels, host, struct tw_declaration, value */
    TW_TOLD_GONE,     /* id */
    TW_TOLD_SAMPLES,  /* id, the number lost before them, and each one's time and value */
    /* These three: id, the command's number or 0, time, value, and a reason. */
    TW_TOLD_CHANGED,
    TW_TOLD_PENDING,
    TW_TOLD_REFUSED,
    TW_TOLD_END, /* the recording is over, and nothing has been left out */
};

static inline void tw_put_real(struct tw_buffer *out, double value)
{
    tw_buffer_put(out, &value, sizeof value);
}

static inline double tw_take_real(struct tw_cursor *cursor)
{
    double value = 0;
    tw_cursor_copy(cursor, &value, sizeof value);
    return value;
}

/* A key is a file of hexadecimal digits. If it may be made, one that is not there is, for its user
 * alone. */
bool tw_steering_key_load(const char *path, bool may_make, char key[TW_STEERING_KEY_BYTES + 1],
                          struct tw_error *error);

#endif
