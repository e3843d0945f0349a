/* The kinds of pins that a measured node can have, and how a rig numbers them. */
#ifndef TW_BASE_WIRE_NODE_H
#define TW_BASE_WIRE_NODE_H

#include "base/wire/port.h"

#include <stdint.h>

/* Says which of the rig's nodes a process is on, where the host's name does not. */
#define TW_NODE_VARIABLE "TICKWIRE_NODE"

/* A node of this name is whichever computer has no node of its own. */
#define TW_NODE_ANY "localhost"

enum tw_node_type {
    TW_NODE_PI4,      /* GPIO numbers */
    TW_NODE_PI5,      /* the same */
    TW_NODE_GPIOCHIP, /* offsets of the chip's lines */
    TW_NODE_PPDEV,    /* pins of the DB25 connector */
    TW_NODE_PARPORT,  /* the same, written directly */
    TW_NODE_BARE,     /* bits of the register */
    TW_NODE_SOFT,     /* none: it records with the software probe */
    TW_NODE_TYPES,
};

enum {
    TW_NODE_PIN_MAX = 511,
    TW_NODE_NO_PIN = 0xFFFF,
    TW_NODE_NAME_BYTES = 64,
    TW_NODE_DEVICE_BYTES = 128,
};

/* All that a program needs to drive one port. */
struct tw_node_wiring {
    uint32_t type;
    char device[TW_NODE_DEVICE_BYTES]; /* empty for the type's usual one */
    uint32_t width;
    uint16_t data[TW_PORT_WIDTH_MAX];
    uint16_t strobe;
    uint16_t nearly_full; /* TW_NODE_NO_PIN unless the program is to wait for it */
    uint32_t pace_ns;     /* the least time from a store of data to the next store */
    uint32_t rest_ns;     /* the same from a store of the strobe */
};

/* The least time that a store takes on its way to the pins. Those of the Raspberry Pis come from
 * the fastest toggling that has been published; docs/hardware/ports.md has the sources. */
static inline uint32_t tw_node_store_ps(enum tw_node_type type)
{
    return type == TW_NODE_PI4 ? 3800 : type == TW_NODE_PI5 ? 25000 : 100000;
}

/* How many stores, the first included, fill a time. */
static inline uint32_t tw_node_stores_in(enum tw_node_type type, uint32_t ns)
{
    return ns == 0 ? 1 : (uint32_t)((ns * UINT64_C(1000) - 1) / tw_node_store_ps(type) + 1);
}

#endif
