/* What a feed and its subscribers say to each other. docs/reference/protocols.md has the fields. */
#ifndef TW_HOST_FEED_PROTOCOL_H
#define TW_HOST_FEED_PROTOCOL_H

#include "host/net/socket.h"

#include <sys/types.h>

/* They are apart from an agent's, so that neither takes the other's port for its own. */
enum tw_feed_message {
    /* From a subscriber. */
    TW_FEED_WANT = 64,
    TW_FEED_MASK,
    TW_FEED_LEAVE,
    /* From the feed. */
    TW_FEED_WELCOME,
    TW_FEED_BLOCKS,
    TW_FEED_PULSE,
    TW_FEED_CLOSING,
};

/* The flags of a want. */
enum {
    TW_WANT_IS_NEW = 1 << 0, /* it has had nothing yet */
    TW_WANT_MASKS = 1 << 1,  /* it will answer all definitions with a mask */
};

enum {
    TW_FEED_PORT = 7426,
    TW_FEED_SUBSCRIBERS_MAX = 16,
    TW_FEED_MASK_BYTES_MAX = 1 << 17,
    TW_FEED_PULSE_MS = 250,
    /* So much may be under way to a subscriber. */
    TW_FEED_WINDOW_BYTES = 2 << 20,
};

/* What blocks count in the window. Small ones count more, which bounds their number too. */
static inline uint64_t tw_feed_cost(size_t size)
{
    return size + (8 << 10);
}

/* As tw_socket_compose and tw_socket_send. */
struct tw_outlet {
    void *context;
    struct tw_buffer *(*compose)(void *context, unsigned type);
    bool (*send)(void *context, const struct tw_peer *peer);
};

struct tw_outlet tw_outlet_of(struct tw_socket *socket);

/* The socket of this computer on which a recording serves its feed. */
struct tw_endpoint tw_feed_endpoint(const char *trace_path);

/* Whether anything listens there, and as which user. */
bool tw_feed_is_served(const char *trace_path, uid_t *user);

/* A subscriber that waits for a recording holds such a descriptor, or -1, until it is served. So
 * even the shortest recording knows that it is wanted. */
int tw_feed_queue_up(const char *trace_path);
bool tw_feed_is_awaited(const char *trace_path);

#endif
