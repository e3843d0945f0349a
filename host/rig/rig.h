/* The rig: which probes, nodes and ports exist, and how they are wired. docs/hardware/rig.md
 * describes the file. A zeroed rig is empty. */
#ifndef TW_HOST_RIG_RIG_H
#define TW_HOST_RIG_RIG_H

#include "base/buffer.h"
#include "base/vector.h"
#include "base/wire/link.h"
#include "base/wire/node.h"
#include "base/wire/port.h"
#include "host/board_kinds.h"

enum {
    TW_RIG_VERSION = 1,
    TW_RIG_BYTES_MAX = 4 << 20,
    TW_RIG_PROBES_MAX = 1024,
    TW_RIG_NODES_MAX = TW_RIG_PROBES_MAX * TW_LINK_PORTS,
    TW_RIG_AGENT_PROBES_MAX = 4,
    TW_RIG_NAME_BYTES = 64,
    TW_RIG_DEVICE_BYTES = 128,
    TW_RIG_PATH_BYTES = 1024,
    TW_RIG_CABLE_METRES_MAX = 1000,
    TW_RIG_CABLE_NS_PER_METRE = 5,
};

/* A node of this name is whichever computer runs the program. */
#define TW_RIG_ANY_NODE TW_NODE_ANY

enum tw_tick_source {
    TW_TICK_FROM_PROBE, /* the one that the rig names as its generator */
    TW_TICK_EXTERNAL,   /* marks from a generator that somebody else has started */
    TW_TICK_PPS,
};

struct tw_rig_probe {
    char name[TW_RIG_NAME_BYTES];
    char serial[TW_RIG_NAME_BYTES];
    char agent[TW_RIG_NAME_BYTES]; /* the computer that it is plugged into, or empty */
    const struct tw_board_kind *board;
    double cable_ns; /* the tick's delay from the generator */
    double cable_error_ns;
    double settle_ns; /* from a strobe's edge to the sampling of the data */
    uint32_t line;
};

struct tw_rig_node {
    char name[TW_RIG_NAME_BYTES];
    enum tw_node_type type;
    char device[TW_RIG_DEVICE_BYTES]; /* empty for the type's usual one */
    char program[TW_RIG_PATH_BYTES];  /* the ELF file that runs on bare metal, or empty */
    uint32_t line;
};

/* Pins are the node's. */
struct tw_rig_port {
    uint32_t node;  /* in nodes */
    uint32_t probe; /* in probes */
    uint32_t input; /* which of the probe's ports */
    uint32_t width;
    uint16_t data[TW_PORT_WIDTH_MAX];
    uint16_t strobe;
    uint16_t nearly_full; /* or TW_NODE_NO_PIN */
    uint32_t pace_ns;     /* the least time between two stores; 0 for the type's own */
    uint32_t line;
};

struct tw_rig {
    enum tw_tick_source tick;
    uint32_t generator; /* in probes, with TW_TICK_FROM_PROBE */
    TW_VECTOR(struct tw_rig_probe) probes;
    TW_VECTOR(struct tw_rig_node) nodes;
    TW_VECTOR(struct tw_rig_port) ports; /* a node hands them out in this order */
};

/* Both check the rig whole, and leave it empty after a failure. The name is for messages.
 * Reading also makes the paths of programs absolute. */
bool tw_rig_parse(struct tw_rig *rig, const char *name, const void *text, size_t size,
                  struct tw_error *error);
bool tw_rig_read(struct tw_rig *rig, const char *path, struct tw_error *error);

/* Appends a text that parses to the same rig. */
void tw_rig_write(struct tw_buffer *out, const struct tw_rig *rig);

/* The generator's name, "pps" or "external". */
const char *tw_rig_tick_name(const struct tw_rig *rig);

/* A probe with all that a rig's file may leave out. */
struct tw_rig_probe tw_rig_default_probe(const char *name);

/* NULL if nothing is wired there. */
const struct tw_rig_port *tw_rig_port_at(const struct tw_rig *rig, uint32_t probe, uint32_t input);

/* The number by which the agent and the collector know the port. */
static inline uint32_t tw_rig_port_number(const struct tw_rig_port *port)
{
    return port->probe * TW_LINK_PORTS + port->input;
}

void tw_rig_free(struct tw_rig *rig);

#endif
