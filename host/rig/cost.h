/* The time that a real port's words take. docs/hardware/ports.md says where the figures come
 * from. */
#ifndef TW_HOST_RIG_COST_H
#define TW_HOST_RIG_COST_H

#include "host/rig/rig.h"

/* How long a port must rest after a store of its strobe: until the probe has sampled the data, and
 * so that the next strobe is at least spacing_ns later. */
uint32_t tw_port_rest_ns(enum tw_node_type type, const struct tw_rig_probe *probe,
                         uint32_t spacing_ns, uint32_t pace_ns);

/* Estimates, from published costs, of the time that one store and one word take the program. */
double tw_port_store_ns(enum tw_node_type type);
double tw_port_word_ns(enum tw_node_type type, const struct tw_board_kind *board);

#endif
