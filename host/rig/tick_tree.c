#include "host/rig/tick_tree.h"

#include <stdio.h>

/* Allowances, which docs/hardware/buying.md marks as such. */
static const double skew_in_a_chip_ns = 1;
static const double skew_between_buffers_ns = 3;
static const double skew_between_receivers_ns = 10;

struct tw_tick_tree tw_tick_tree(const struct tw_rig *rig)
{
    struct tw_tick_tree tree = {0};
    for (size_t i = 0; i < rig->probes.count; i++)
        tree.is_differential |=
            rig->probes.items[i].cable_ns > TW_TICK_PLAIN_METRES_MAX * TW_RIG_CABLE_NS_PER_METRE;
    uint32_t loads = (uint32_t)rig->probes.count;
    if (loads == 1 && !tree.is_differential)
        return tree;
    uint32_t channels = tree.is_differential ? TW_DRIVER_CHANNELS : TW_BUFFER_CHANNELS;
    do {
        loads = (loads + channels - 1) / channels;
        tree.chips[tree.levels++] = loads;
        channels = TW_BUFFER_CHANNELS;
    } while (loads > 1);
    tree.skew_ns = skew_in_a_chip_ns + (tree.levels - 1) * skew_between_buffers_ns +
                   (tree.is_differential ? skew_between_receivers_ns : 0);
    return tree;
}

/* Buffers are numbered from the source on. */
struct tw_label tw_tick_chip_name(const struct tw_tick_tree *tree, uint32_t level, uint32_t index)
{
    const bool is_driver = level == 0 && tree->is_differential;
    for (uint32_t above = level + 1; above < tree->levels && !is_driver; above++)
        index += tree->chips[above];
    struct tw_label label;
    snprintf(label.text, sizeof label.text, "%s %u", is_driver ? "driver" : "buffer", index + 1);
    return label;
}
