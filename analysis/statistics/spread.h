/* The distribution of any number of values, as a log-linear histogram: each power of two has 128
 * buckets. Count, least and most are exact, and a percentile is within 1/128 of the truth. Buckets
 * hold integer sums, so no result depends on the order of adding and merging. Zeroed, it is empty.
 */
#ifndef TW_ANALYSIS_STATISTICS_SPREAD_H
#define TW_ANALYSIS_STATISTICS_SPREAD_H

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/units.h"

#include <string.h>

enum {
    TW_OFFSET_BITS = 45, /* of a double's 52, those that do not choose the bucket */
};

__extension__ typedef unsigned __int128 tw_wide_count;

struct tw_bucket {
    tw_wide_count offsets; /* the sum of its values' distances from its edge, in their last place */
    tw_wide_count squares;
    uint64_t count;
    int32_t key; /* grows with the values */
};

struct tw_spread {
    uint64_t count;
    double least;
    double most;
    struct tw_bucket *buckets; /* a hash table; once sorted, a list */
    uint32_t places;
    uint32_t used;
};

/* The key's bucket, which must then be given a count. NULL when memory runs out. */
struct tw_bucket *tw_spread_bucket(struct tw_spread *spread, int32_t key);

static inline uint32_t tw_spread_home(const struct tw_spread *spread, int32_t key)
{
    return (uint32_t)((uint64_t)((uint32_t)key * 0x9E3779B9U) * spread->places >> 32);
}

/* The value is not NaN, and comes at least once. False when memory runs out. */
static inline bool tw_spread_add(struct tw_spread *spread, double value, uint64_t times)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    const int32_t size = (int32_t)(bits << 1 >> (TW_OFFSET_BITS + 1));
    const int32_t key = value < 0 ? ~size : size;
    const uint64_t offset = bits & ((UINT64_C(1) << TW_OFFSET_BITS) - 1);
    struct tw_bucket *bucket =
        spread->places > 0 ? &spread->buckets[tw_spread_home(spread, key)] : NULL;
    if (!bucket || bucket->key != key || bucket->count == 0)
        bucket = tw_spread_bucket(spread, key);
    if (!bucket)
        return false;
    bucket->count += times;
    bucket->offsets += (tw_wide_count)offset * times;
    bucket->squares += (tw_wide_count)offset * offset * times;
    if (spread->count == 0 || value < spread->least)
        spread->least = value == 0 ? 0 : value;
    if (spread->count == 0 || value > spread->most)
        spread->most = value == 0 ? 0 : value;
    spread->count += times;
    return true;
}

/* These two add to the first, and are false when memory runs out. */
bool tw_spread_merge(struct tw_spread *sum, const struct tw_spread *part);
bool tw_spread_unpack(struct tw_spread *sum, struct tw_cursor *packed);
void tw_spread_pack(const struct tw_spread *spread, struct tw_buffer *out);

void tw_spread_free(struct tw_spread *spread);

/* Ends the adding. The used buckets are then the first, the lowest first, as all below need. */
void tw_spread_sort(struct tw_spread *spread);

double tw_spread_sum(const struct tw_spread *spread);

/* These are NaN if there are too few values. The deviation is a sample's, with n - 1. */
double tw_spread_mean(const struct tw_spread *spread);
double tw_spread_deviation(const struct tw_spread *spread);
/* The least value that so many percent do not exceed, given as the mean of its bucket. */
double tw_spread_percentile(const struct tw_spread *spread, double percent);

/* Which of so many values, from 1, that percentile is. */
tw_wide tw_percentile_rank(double percent, tw_wide count);

/* Of its two edges, the one nearer to zero belongs to it. */
struct tw_bin {
    double from;
    double to;
    uint64_t count;
};

/* One of the used buckets. */
struct tw_bin tw_spread_bin(const struct tw_spread *spread, size_t index);

/* Joins neighbours until they fit the room, which is at least 3, and gives their number. An empty
 * stretch between two is one bin. */
size_t tw_spread_coarsen(const struct tw_spread *spread, struct tw_bin *bins, size_t room);

#endif
