#include "analysis/statistics/order.h"

#include <math.h>

struct entry {
    double weight;
    const char *values;
    struct tw_group_key key;
    uint32_t group;
};

struct sorter {
    const struct tw_ordering *ordering;
    TW_VECTOR(struct entry) entries;
    uint32_t *location_ranks; /* where each is shown */
    uint32_t *positions;      /* by group: where its path is in the trees; NULL without paths */
};

static struct entry entry_of(const struct tw_ordering *ordering, uint32_t group)
{
    const double weight = ordering->weigh ? ordering->weigh(ordering->context, group) : 0;
    return (struct entry){isnan(weight) ? -INFINITY : weight,
                          tw_groups_values(ordering->groups, group),
                          tw_groups_key(ordering->groups, group), group};
}

static int compare_names(const struct sorter *sorter, const struct entry *a, const struct entry *b)
{
    const struct tw_catalog *catalog = sorter->ordering->catalog;
    if (a->key.name == TW_NONE || b->key.name == TW_NONE)
        return TW_COMPARE(a->key.name, b->key.name);
    return strcmp(tw_catalog_name(catalog, a->key.name), tw_catalog_name(catalog, b->key.name));
}

static int compare_places(const struct sorter *sorter, enum tw_by key, const struct entry *a,
                          const struct entry *b)
{
    const struct tw_location *first = &sorter->ordering->catalog->locations.items[a->key.place];
    const struct tw_location *second = &sorter->ordering->catalog->locations.items[b->key.place];
    if (key == TW_BY_HOST)
        return strverscmp(first->host, second->host);
    if (key == TW_BY_RANK)
        return TW_COMPARE((uint64_t)tw_location_shown_rank(first),
                          (uint64_t)tw_location_shown_rank(second));
    return TW_COMPARE(sorter->location_ranks[a->key.place], sorter->location_ranks[b->key.place]);
}

static int compare_siblings(const void *left, const void *right, void *context)
{
    const struct entry *a = left;
    const struct entry *b = right;
    if (a->key.parent != b->key.parent)
        return TW_COMPARE(a->key.parent, b->key.parent);
    if (a->key.place != b->key.place)
        return compare_places(context, TW_BY_LOCATION, a, b);
    return a->weight != b->weight ? TW_COMPARE(b->weight, a->weight) : compare_names(context, a, b);
}

static int compare_rows(const void *left, const void *right, void *context)
{
    const struct sorter *sorter = context;
    const struct tw_grouping *grouping = sorter->ordering->grouping;
    const struct entry *a = left;
    const struct entry *b = right;
    int order = 0;
    if (sorter->positions)
        order = TW_COMPARE(sorter->positions[a->values ? a->key.parent : a->group],
                           sorter->positions[b->values ? b->key.parent : b->group]);
    if (order == 0)
        order = TW_COMPARE(b->weight, a->weight);
    const char *values[] = {a->values, b->values};
    for (size_t i = 0; i < grouping->count && order == 0; i++) {
        if (grouping->keys[i] == TW_BY_EXPRESSION && values[0] && values[1]) {
            order = tw_value_order(values[0], values[1]);
            values[0] = tw_value_next(values[0]);
            values[1] = tw_value_next(values[1]);
        } else if (grouping->keys[i] == TW_BY_ACTIVITY || grouping->keys[i] == TW_BY_PATH) {
            order = compare_names(sorter, a, b);
        } else {
            order = compare_places(sorter, grouping->keys[i], a, b);
        }
    }
    return order;
}

static void sort(struct sorter *sorter, int (*compare)(const void *, const void *, void *))
{
    if (sorter->entries.count > 1)
        qsort_r(sorter->entries.items, sorter->entries.count, sizeof(struct entry), compare,
                sorter);
}

/* Siblings are neighbours once sorted, and the roots last. A parent has a lower number than its
 * children, and so has its position before they need it. */
static void place_siblings(struct sorter *sorter, const uint32_t *sizes, bool are_roots)
{
    uint32_t next = 0;
    for (size_t i = 0; i < sorter->entries.count; i++) {
        const struct entry *entry = &sorter->entries.items[i];
        if ((entry->key.parent == TW_NONE) != are_roots)
            continue;
        if (!are_roots && (i == 0 || entry[-1].key.parent != entry->key.parent))
            next = sorter->positions[entry->key.parent] + 1;
        sorter->positions[entry->group] = next;
        next += sizes[entry->group] + 1;
    }
}

static bool place_paths(struct sorter *sorter)
{
    const size_t count = tw_groups_count(sorter->ordering->groups);
    uint32_t *sizes = calloc(count + 1, sizeof *sizes); /* the paths below each */
    sorter->positions = calloc(count + 1, sizeof *sorter->positions);
    const bool fine = sizes && sorter->positions;
    for (uint32_t group = (uint32_t)count; fine && group-- > 0;) {
        const struct entry entry = entry_of(sorter->ordering, group);
        if (entry.values)
            continue;
        sorter->entries.items[sorter->entries.count++] = entry;
        if (entry.key.parent != TW_NONE)
            sizes[entry.key.parent] += sizes[group] + 1;
    }
    if (fine) {
        sort(sorter, compare_siblings);
        place_siblings(sorter, sizes, true);
        place_siblings(sorter, sizes, false);
    }
    sorter->entries.count = 0;
    free(sizes);
    return fine;
}

static bool rank_locations(struct sorter *sorter)
{
    const struct tw_catalog *catalog = sorter->ordering->catalog;
    uint32_t *shown = tw_catalog_location_order(catalog);
    sorter->location_ranks = calloc(catalog->locations.count + 1, sizeof *shown);
    const bool fine = shown && sorter->location_ranks;
    for (uint32_t i = 0; i < catalog->locations.count && fine; i++)
        sorter->location_ranks[shown[i]] = i;
    free(shown);
    return fine;
}

bool tw_order_groups(const struct tw_ordering *ordering, struct tw_renumbering *order)
{
    const uint32_t count = tw_groups_count(ordering->groups);
    struct sorter sorter = {.ordering = ordering};
    const bool fine = TW_RESERVE(&sorter.entries, count + 1) && TW_RESERVE(order, count + 1) &&
                      rank_locations(&sorter) &&
                      (!tw_grouping_has(ordering->grouping, TW_BY_PATH) || place_paths(&sorter));
    for (uint32_t group = 0; group < count && fine; group++) {
        if (ordering->is_shown(ordering->context, group))
            sorter.entries.items[sorter.entries.count++] = entry_of(ordering, group);
    }
    sort(&sorter, compare_rows);
    for (size_t i = 0; i < sorter.entries.count; i++)
        order->items[order->count++] = sorter.entries.items[i].group;
    TW_FREE(&sorter.entries);
    free(sorter.location_ranks);
    free(sorter.positions);
    return fine;
}
