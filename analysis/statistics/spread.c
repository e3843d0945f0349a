#include "analysis/statistics/spread.h"

#include "base/vector.h"

#include <math.h>

enum {
    KEY_BITS = 63 - TW_OFFSET_BITS,
    INFINITE_KEY = 0x7FF << (52 - TW_OFFSET_BITS),
};

static struct tw_bucket *place_of(const struct tw_spread *spread, int32_t key)
{
    uint32_t place = tw_spread_home(spread, key);
    while (spread->buckets[place].count > 0 && spread->buckets[place].key != key)
        place = (place + 1) & (spread->places - 1);
    return &spread->buckets[place];
}

static bool grow(struct tw_spread *spread)
{
    struct tw_spread larger = *spread;
    larger.places = TW_MAX(2 * spread->places, 2);
    larger.buckets = calloc(larger.places, sizeof *larger.buckets);
    if (!larger.buckets)
        return false;
    for (uint32_t i = 0; i < spread->places; i++) {
        if (spread->buckets[i].count > 0)
            *place_of(&larger, spread->buckets[i].key) = spread->buckets[i];
    }
    struct tw_bucket *former = spread->buckets;
    spread->buckets = larger.buckets;
    spread->places = larger.places;
    free(former);
    return true;
}

struct tw_bucket *tw_spread_bucket(struct tw_spread *spread, int32_t key)
{
    struct tw_bucket *bucket = spread->places > 0 ? place_of(spread, key) : NULL;
    if (bucket && bucket->count > 0)
        return bucket;
    if (4 * (spread->used + 1) > 3 * spread->places && !grow(spread))
        return NULL;
    bucket = place_of(spread, key);
    bucket->key = key;
    spread->used++;
    return bucket;
}

static bool add_bucket(struct tw_spread *sum, const struct tw_bucket *part)
{
    if (part->count == 0)
        return true;
    struct tw_bucket *bucket = tw_spread_bucket(sum, part->key);
    if (!bucket)
        return false;
    bucket->count += part->count;
    bucket->offsets += part->offsets;
    bucket->squares += part->squares;
    sum->count += part->count;
    return true;
}

static void widen(struct tw_spread *sum, double least, double most)
{
    sum->least = sum->count > 0 ? fmin(sum->least, least) : least;
    sum->most = sum->count > 0 ? fmax(sum->most, most) : most;
}

bool tw_spread_merge(struct tw_spread *sum, const struct tw_spread *part)
{
    if (part->count > 0)
        widen(sum, part->least, part->most);
    bool fine = true;
    for (uint32_t i = 0; i < part->places && fine; i++)
        fine = add_bucket(sum, &part->buckets[i]);
    return fine;
}

void tw_spread_pack(const struct tw_spread *spread, struct tw_buffer *out)
{
    tw_buffer_put_varint(out, spread->used);
    if (spread->used > 0)
        tw_buffer_put(out, (const double[]){spread->least, spread->most}, 2 * sizeof(double));
    for (uint32_t i = 0; i < spread->places; i++) {
        if (spread->buckets[i].count > 0)
            tw_buffer_put(out, &spread->buckets[i], sizeof spread->buckets[i]);
    }
}

bool tw_spread_unpack(struct tw_spread *sum, struct tw_cursor *packed)
{
    const uint64_t used = tw_cursor_varint(packed);
    double ends[2];
    if (used > 0 && tw_cursor_copy(packed, ends, sizeof ends))
        widen(sum, ends[0], ends[1]);
    bool fine = true;
    struct tw_bucket bucket;
    for (uint64_t i = 0; i < used && fine && tw_cursor_copy(packed, &bucket, sizeof bucket); i++)
        fine = add_bucket(sum, &bucket);
    return fine;
}

void tw_spread_free(struct tw_spread *spread)
{
    free(spread->buckets);
    *spread = (struct tw_spread){0};
}

static int compare_buckets(const void *left, const void *right)
{
    return TW_COMPARE(((const struct tw_bucket *)left)->key,
                      ((const struct tw_bucket *)right)->key);
}

void tw_spread_sort(struct tw_spread *spread)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < spread->places; i++) {
        if (spread->buckets[i].count > 0)
            spread->buckets[kept++] = spread->buckets[i];
    }
    spread->places = kept;
    tw_vector_sort(spread->buckets, kept, sizeof *spread->buckets, compare_buckets);
}

static double lower_edge(int32_t key)
{
    if (key < 0)
        return -lower_edge(-key);
    const uint64_t bits = (uint64_t)TW_MIN(key, INFINITE_KEY) * (UINT64_C(1) << TW_OFFSET_BITS);
    double edge = 0;
    memcpy(&edge, &bits, sizeof edge);
    return edge;
}

/* What one of the bucket's offsets is worth. */
static long double last_place(const struct tw_bucket *bucket)
{
    const int32_t size = bucket->key < 0 ? ~bucket->key : bucket->key;
    const int exponent = TW_MAX(size >> (52 - TW_OFFSET_BITS), 1);
    return ldexpl(1, exponent - 1023 - 52);
}

static long double sum_of(const struct tw_bucket *bucket)
{
    const double edge = lower_edge(bucket->key < 0 ? ~bucket->key : bucket->key);
    const long double sum =
        (long double)bucket->count * edge + (long double)bucket->offsets * last_place(bucket);
    return bucket->key < 0 ? -sum : sum;
}

/* The squared distances from the bucket's own mean. Integers keep it free of cancellation. */
static long double scatter_of(const struct tw_bucket *bucket)
{
    const tw_wide_count mean = bucket->offsets / bucket->count;
    const tw_wide_count rest = bucket->offsets % bucket->count;
    const long double scatter = (long double)(bucket->squares - mean * (bucket->offsets + rest)) -
                                (long double)(rest * rest) / (long double)bucket->count;
    return scatter * last_place(bucket) * last_place(bucket);
}

static long double sum_of_all(const struct tw_spread *spread)
{
    long double sum = 0;
    for (uint32_t i = 0; i < spread->used; i++)
        sum += sum_of(&spread->buckets[i]);
    return sum;
}

double tw_spread_sum(const struct tw_spread *spread)
{
    return (double)sum_of_all(spread);
}

double tw_spread_mean(const struct tw_spread *spread)
{
    return spread->count > 0 ? (double)(sum_of_all(spread) / (long double)spread->count) : NAN;
}

double tw_spread_deviation(const struct tw_spread *spread)
{
    if (spread->count < 2)
        return NAN;
    if (spread->least == spread->most)
        return 0;
    const long double mean = sum_of_all(spread) / (long double)spread->count;
    long double scatter = 0;
    for (uint32_t i = 0; i < spread->used; i++) {
        const struct tw_bucket *bucket = &spread->buckets[i];
        const long double distance = sum_of(bucket) / (long double)bucket->count - mean;
        scatter += scatter_of(bucket) + (long double)bucket->count * distance * distance;
    }
    return (double)sqrtl(scatter / (long double)(spread->count - 1));
}

/* In integers, since 99.9 as a double is a little more than that, and would round up. */
tw_wide tw_percentile_rank(double percent, tw_wide count)
{
    const tw_wide all = 100000000;
    const tw_wide rank = (llround(percent * 1e6) * count + all - 1) / all;
    return TW_MAX(rank, 1);
}

double tw_spread_percentile(const struct tw_spread *spread, double percent)
{
    if (spread->count == 0)
        return NAN;
    tw_wide rank = tw_percentile_rank(percent, spread->count);
    if (rank == 1 || rank >= spread->count)
        return rank == 1 ? spread->least : spread->most;
    const struct tw_bucket *bucket = spread->buckets;
    for (; rank > bucket->count; bucket++)
        rank -= bucket->count;
    return (double)(sum_of(bucket) / (long double)bucket->count);
}

struct tw_bin tw_spread_bin(const struct tw_spread *spread, size_t index)
{
    const struct tw_bucket *bucket = &spread->buckets[index];
    const double to = bucket->key == 0 ? 0 : lower_edge(bucket->key + 1);
    return (struct tw_bin){lower_edge(bucket->key), to, bucket->count};
}

/* The edges are those of so many joined buckets, but stay within the values. */
static struct tw_bin stretch_of(const struct tw_spread *spread, int32_t first, int32_t end,
                                unsigned shift)
{
    const double from = lower_edge(first * (1 << shift));
    const double to = shift == 0 && end == 1 ? 0 : lower_edge(end * (1 << shift));
    return (struct tw_bin){fmax(from, spread->least), fmin(to, spread->most), 0};
}

/* Gives more than the room if they do not fit. */
static size_t join(const struct tw_spread *spread, unsigned shift, struct tw_bin *bins, size_t room)
{
    size_t count = 0;
    int32_t last = 0;
    for (uint32_t i = 0; i < spread->used; i++) {
        const int32_t key = spread->buckets[i].key >> shift;
        const bool is_new = i == 0 || key != last;
        const bool skips = i > 0 && key > last + 1;
        if (count + is_new + skips > room)
            return room + 1;
        if (skips)
            bins[count++] = stretch_of(spread, last + 1, key, shift);
        if (is_new)
            bins[count++] = stretch_of(spread, key, key + 1, shift);
        bins[count - 1].count += spread->buckets[i].count;
        last = key;
    }
    return count;
}

size_t tw_spread_coarsen(const struct tw_spread *spread, struct tw_bin *bins, size_t room)
{
    size_t count = room + 1;
    for (unsigned shift = 0; shift <= KEY_BITS && count > room; shift++)
        count = join(spread, shift, bins, room);
    return count;
}
