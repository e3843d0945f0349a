/* What agents and their collector tell each other. docs/reference/protocols.md explains it.
 *
 * Any message may be lost. So what must arrive is in numbered parcels, which an agent keeps until
 * the collector has stored them, and in numbered orders, which the collector repeats until an agent
 * knows them. All else is the latest state, and is sent again and again. */
#ifndef TW_HOST_CLUSTER_PROTOCOL_H
#define TW_HOST_CLUSTER_PROTOCOL_H

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/wire/spool.h"
#include "host/time/client.h"
#include "tdl/decoding.h"

#include <limits.h>

enum {
    TW_AGENTS_MAX = 1 << 16,
    TW_PARCEL_BYTES_MAX = 2 * TW_SPOOL_NOTICE_BYTES,
    TW_PULSE_MS = 100,
    TW_PULSE_PORTS_MAX = 1024,
    /* Without a message for so long, the other side counts as silent. */
    TW_SILENCE_MS = 2000,
    TW_STANDING_PORT = 7425,
};

/* Those of an agent begin with the measurement's secret. */
enum tw_message_type {
    TW_MESSAGE_KNOCK = 1, /* answered in kind, so that an agent finds an address that works */
    TW_MESSAGE_TIME,      /* a question or an answer of host/time */
    TW_MESSAGE_PULSE,
    TW_MESSAGE_PARCEL,   /* the agent's number, the parcel's, and the parcel */
    TW_MESSAGE_FAREWELL, /* the agent's number; it needs no further receipt */
    TW_MESSAGE_RECEIPT,
    TW_MESSAGE_INVITATION, /* to a standing agent: a ticket. The answer is empty, or why not */
    TW_MESSAGE_STEERING,   /* from an agent, its number; and as in host/steering/line.h */
};

/* A parcel holds items, each a type and a sized body. */
enum tw_item_type {
    TW_ITEM_READY = 1, /* enum tw_agent_role, global time, and tw_member's place */
    TW_ITEM_NOTICES,   /* each behind its size */
    TW_ITEM_BATCH,     /* of a location */
    TW_ITEM_WORDS,     /* a batch of a real port, with all its writers */
    TW_ITEM_LIVES,     /* global time; the locations on real ports that have ended since the last */
    TW_ITEM_STATUS,
    TW_ITEM_DONE,    /* enum tw_leaving */
    TW_ITEM_FAILED,  /* the reason */
    TW_ITEM_CRASH,   /* that of an emulated target */
    TW_ITEM_REPORT,  /* a measurement's number, and as in tdl/metrics/report.h */
    TW_ITEM_SAMPLES, /* as in host/metering/sampler.h */
};

/* So does the list of orders. */
enum tw_order_type {
    TW_ORDER_START = 1,     /* struct tw_measurement */
    TW_ORDER_COMMAND,       /* its pid on the collector's computer, and tw_process_birth */
    TW_ORDER_SWITCH,        /* rules */
    TW_ORDER_SETTLE,        /* a name */
    TW_ORDER_STOP_PROGRAMS, /* enum tw_leaving */
    TW_ORDER_STOP_BOARDS,
    /* A measurement's number; the period of its samples, its interval, its start and its recipe.
     * Without those it ends, and with the number 0 all do. */
    TW_ORDER_GAUGE,
    TW_ORDER_RELEASE, /* suspended programs go on */
};

/* Why an agent has stopped, if it leaves programs behind whose events are missed. */
enum tw_leaving {
    TW_LEAVING_AS_WISHED,
    TW_LEAVING_BY_ITSELF,
    TW_LEAVING_OF_NECESSITY,
};

enum tw_agent_role {
    TW_AGENT_UNKNOWN,
    TW_AGENT_SOFT,
    TW_AGENT_SIM,
    TW_AGENT_PINS, /* a node's helper: its programs' events go through real ports */
    TW_AGENT_BOARDS,
    TW_AGENT_ROLES,
};

struct tw_agent_status {
    int64_t horizon_ns; /* it has sent the events before this global time */
    uint64_t stamp; /* of a receipt; it has sent the notices that were posted before that came */
    uint64_t orders_applied;
    uint64_t boards;
    bool has_programs;
    uint64_t anomalies[TW_ANOMALIES];
};

struct tw_pulse {
    uint64_t agent; /* a random number */
    uint32_t seat;  /* from its ticket */
    char host[HOST_NAME_MAX + 1];
    uint64_t orders_known;
    uint64_t first_kept; /* these two count parcels */
    uint64_t sent;
    uint64_t rewinds; /* so far */
    uint64_t backlog_bytes;
    uint64_t disk_bytes; /* of those */
    bool is_stalled;     /* the backlog is full */
    uint32_t spool_permille;
    struct tw_time_report clock;
    struct tw_cursor ports; /* for some: the port, and the events that it has put into parcels */
};

struct tw_receipt {
    bool is_dismissal; /* the recording is over, and wants nothing more */
    bool wants_status;
    uint64_t stamp;
    uint64_t stored; /* these three count parcels, and rise in this order */
    uint64_t taken;
    uint64_t received;
    uint64_t rewinds; /* above the agent's count if it is to send again from received on */
    uint64_t window_bytes;
    uint64_t first_order;
    struct tw_cursor orders;
};

/* A reader marks the cursor as failed if the bytes are no such thing. */
void tw_status_write(struct tw_buffer *out, const struct tw_agent_status *status);
void tw_status_read(struct tw_cursor *cursor, struct tw_agent_status *status);
void tw_pulse_write(struct tw_buffer *out, const struct tw_pulse *pulse);
void tw_pulse_read(struct tw_cursor *cursor, struct tw_pulse *pulse);
void tw_receipt_write(struct tw_buffer *out, const struct tw_receipt *receipt);
void tw_receipt_read(struct tw_cursor *cursor, struct tw_receipt *receipt);

/* An item or an order. */
void tw_put_item(struct tw_buffer *out, unsigned type, const void *body, size_t size);

/* A sized text, cut to fit the room. */
void tw_read_text(struct tw_cursor *cursor, char *text, size_t room);

/* Zeroed, it is ready. It serves one direction. */
struct tw_parcel_coder {
    struct ZSTD_CCtx_s *compressor;
    struct ZSTD_DCtx_s *decompressor;
    struct tw_buffer items;
};

void tw_parcel_pack(struct tw_parcel_coder *coder, const struct tw_buffer *items, bool compresses,
                    struct tw_buffer *parcel);

/* The items last as long as the parcel, and until the next call. */
struct tw_cursor tw_parcel_unpack(struct tw_parcel_coder *coder, struct tw_cursor parcel);

void tw_parcel_coder_free(struct tw_parcel_coder *coder);

#endif
