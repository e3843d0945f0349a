/* What a recording and the clients that measure in it tell each other, over a local socket. Each
 * message is its size in four bytes, a type and its fields; docs/reference/protocols.md lists
 * them. */
#ifndef TW_TDL_METRICS_PROTOCOL_H
#define TW_TDL_METRICS_PROTOCOL_H

#include "base/buffer.h"
#include "base/cursor.h"

#define TW_METRICS_SOCKET "metrics"

enum {
    TW_METRICS_PROTOCOL = 1,
    TW_REQUEST_BYTES_MAX = 4 << 20,
    TW_NEWS_BYTES_MAX = 1 << 30,
};

/* A client numbers its measurements for itself. */
enum tw_metrics_request {
    TW_ASK_ADD = 1, /* its number, for how many nanoseconds (0: to the end), the recipe */
    TW_ASK_REMOVE,  /* its number */
    TW_ASK_START,   /* lets suspended programs go on */
};

enum tw_metrics_news {
    TW_NEWS_HELLO = 1,   /* the protocol's version, and flags */
    TW_NEWS_DEFINITIONS, /* of the programs' points, and of a location for each process and host */
    TW_NEWS_BEGUN,       /* number; from and to when it measures */
    TW_NEWS_REPORT,      /* number, source, report */
    TW_NEWS_HORIZON,     /* the horizon, the time that counts as zero, flags, a doubt */
    TW_NEWS_END,         /* zero, a doubt */
};

enum tw_recording_flag {
    TW_RECORDING_UNTRACED = 1,
    TW_RECORDING_SUSPENDED = 2,
    TW_RECORDING_AT_AGENTS = 4, /* they evaluate */
};

/* One end of a connection that does not block. Zeroed, with the descriptor set, it is ready. */
struct tw_metrics_link {
    int descriptor;
    struct tw_buffer input;
    size_t taken;
    struct tw_buffer output;
    size_t sent;
    size_t message_start;
    bool is_broken;
    bool is_dry; /* the other side has closed */
};

/* The message's fields are appended to what the first gives. */
struct tw_buffer *tw_link_begin_message(struct tw_metrics_link *link, unsigned type);
void tw_link_end_message(struct tw_metrics_link *link);

/* Sends what can be at once; and also receives that. */
void tw_link_send(struct tw_metrics_link *link);
void tw_link_exchange(struct tw_metrics_link *link);

/* False if no whole message is there. It is valid until the next exchange. */
bool tw_link_next_message(struct tw_metrics_link *link, size_t most, struct tw_cursor *message);

static inline size_t tw_link_unsent(const struct tw_metrics_link *link)
{
    return link->output.size - link->sent;
}

void tw_metrics_link_close(struct tw_metrics_link *link);

#endif
