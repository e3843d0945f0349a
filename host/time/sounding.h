/* Finds a record that a probe stamped after a given moment of the host. That takes care, because a
 * reply has no time and overtakes the records in the FIFO. docs/guide/time.md has the argument. It
 * does no I/O, and a zeroed sounding is ready. */
#ifndef TW_HOST_TIME_SOUNDING_H
#define TW_HOST_TIME_SOUNDING_H

#include "host/link.h"

enum {
    /* From the host's moment until it sends the question, at least. */
    TW_SOUNDING_WAIT_NS = 100000
};

struct tw_sounding {
    enum {
        TW_SOUNDING_IDLE,
        TW_SOUNDING_ASKED,
        TW_SOUNDING_ANSWERED,
        TW_SOUNDING_DONE, /* the user takes the result, and makes it idle */
    } state;
    uint8_t serial;
    int64_t host_ns;
    uint64_t read_bytes; /* by that moment */
    unsigned heartbeats;
    size_t doubtful_records; /* that are still to come, and may be older than the question */
    int64_t local_ticks;     /* the result: the probe's clock was no further at the moment */
};

/* The link has been fed all that the host had read at that moment. False if a question is open. */
bool tw_sounding_ask(struct tw_sounding *sounding, const struct tw_link *link, int64_t host_ns,
                     struct tw_buffer *out);

/* To be shown the records that one feeding of the link has added. */
void tw_sounding_watch(struct tw_sounding *sounding, const struct tw_link *link,
                       const struct tw_link_record *records, size_t count);

#endif
