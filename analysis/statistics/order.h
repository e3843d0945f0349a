/* Puts groups in the order in which they are shown, whatever the order in which they were met. */
#ifndef TW_ANALYSIS_STATISTICS_ORDER_H
#define TW_ANALYSIS_STATISTICS_ORDER_H

#include "analysis/statistics/grouping.h"
#include "analysis/statistics/groups.h"

struct tw_ordering {
    const struct tw_groups *groups;
    const struct tw_grouping *grouping;
    const struct tw_catalog *catalog;
    const void *context;
    bool (*is_shown)(const void *context, uint32_t group);
    double (*weigh)(const void *context, uint32_t group); /* or NULL */
};

/* Lists those that are shown: the heaviest first, and then by their keys. Paths come as trees, one
 * place after the other, with each caller before its callees. False when memory runs out. */
bool tw_order_groups(const struct tw_ordering *ordering, struct tw_renumbering *order);

#endif
