#include "analysis/charts/palette.h"

#include "base/wire/notice.h"
#include "tdl/vocabulary.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

/* The hues of Paul Tol's "muted" scheme and the orange of Okabe and Ito, which people with any
 * common colour blindness can tell apart, at even steps of lightness for grey print. */
const uint32_t tw_palette[TW_PALETTE_COLOURS] = {
    0x39258B, 0x861F52, 0x006A28, 0xA449A0, 0xC6558F,
    0x949530, 0x54B488, 0xF3AA18, 0x9AD2F3, 0xF4DE8B,
};

static int compare_names(const void *left, const void *right, void *catalog)
{
    return strcmp(tw_catalog_name(catalog, *(const uint32_t *)left),
                  tw_catalog_name(catalog, *(const uint32_t *)right));
}

/* Each ten names in the order share out the ten colours. */
static void deal(const struct tw_catalog *catalog, const uint32_t *names, size_t count,
                 uint8_t *wishes)
{
    bool is_taken[TW_PALETTE_COLOURS];
    for (size_t i = 0; i < count; i++) {
        if (i % TW_PALETTE_COLOURS == 0)
            memset(is_taken, 0, sizeof is_taken);
        const char *name = tw_catalog_name(catalog, names[i]);
        size_t place = XXH3_64bits(name, strlen(name)) % TW_PALETTE_COLOURS;
        while (is_taken[place])
            place = tw_palette_next(place);
        is_taken[place] = true;
        wishes[names[i]] = (uint8_t)place;
    }
}

uint8_t *tw_palette_wishes(const struct tw_catalog *catalog)
{
    uint8_t *wishes = calloc(catalog->names.keys.count + 1, sizeof *wishes);
    uint32_t *names = calloc(catalog->names.keys.count + 1, sizeof *names);
    if (!wishes || !names) {
        free(wishes);
        free(names);
        return NULL;
    }
    size_t count = 0;
    for (size_t i = 0; i < catalog->points.count; i++) {
        const struct tw_point *point = &catalog->points.items[i];
        const bool is_drawn = !tw_role_is_operation(point->role) &&
                              !tw_role_is_counter(point->role) && point->role != TW_ROLE_LEFT_OUT;
        if (is_drawn && !wishes[point->name]) {
            wishes[point->name] = 1;
            names[count++] = point->name;
        }
    }
    qsort_r(names, count, sizeof *names, compare_names, (void *)catalog);
    deal(catalog, names, count, wishes);
    free(names);
    return wishes;
}

uint32_t tw_blend(uint32_t from, uint32_t to, double share)
{
    uint32_t colour = 0;
    for (unsigned shift = 0; shift < 24; shift += 8)
        colour |=
            (uint32_t)lround((from >> shift & 0xFF) * (1 - share) + (to >> shift & 0xFF) * share)
            << shift;
    return colour;
}

uint32_t tw_shade(double share)
{
    static const uint32_t stops[] = {0xF0E08C, 0x86C896, 0x3593A8, 0x2E4F9C, 0x1F1454};
    const size_t last = TW_COUNT(stops) - 1;
    const double place = fmin(fmax(share, 0), 1) * (double)last;
    const size_t below = TW_MIN((size_t)place, last - 1);
    return tw_blend(stops[below], stops[below + 1], place - (double)below);
}

uint32_t tw_ink_on(uint32_t colour)
{
    const unsigned brightness =
        299 * (colour >> 16) + 587 * (colour >> 8 & 0xFF) + 114 * (colour & 0xFF);
    return brightness > 130000 ? 0x000000 : TW_WHITE;
}
