#include "base/map.h"

#include <stdlib.h>

uint32_t tw_map_hash(const struct tw_map_key *key)
{
    const uint64_t *words = key->words;
    const uint64_t sum = words[0] * 0x9E3779B97F4A7C15U + words[1] * 0xBF58476D1CE4E5B9U +
                         words[2] * 0x94D049BB133111EBU + words[3] * 0xD6E8FEB86659FD93U;
    return (uint32_t)((sum ^ sum >> 32) * 0x9E3779B97F4A7C15U >> 32);
}

static size_t home_of(const struct tw_map *map, const struct tw_map_key *key)
{
    return tw_map_hash(key) & (map->capacity - 1);
}

static inline bool are_equal(const uint64_t *a, const uint64_t *b)
{
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2] && a[3] == b[3];
}

/* The key's place, or the free one that it would take. */
static inline size_t place_of(const struct tw_map *map, const struct tw_map_key *key)
{
    size_t place = home_of(map, key);
    while (map->places[place].thing && !are_equal(map->places[place].key.words, key->words))
        place = (place + 1) & (map->capacity - 1);
    return place;
}

void *tw_map_find(const struct tw_map *map, const struct tw_map_key *key)
{
    return map->count > 0 ? map->places[place_of(map, key)].thing : NULL;
}

bool tw_map_add(struct tw_map *map, const struct tw_map_key *key, void *thing)
{
    if (2 * map->count >= map->capacity) {
        struct tw_map larger = {.capacity = map->capacity > 0 ? 2 * map->capacity : 16,
                                .count = map->count};
        larger.places = calloc(larger.capacity, sizeof *larger.places);
        if (!larger.places)
            return false;
        for (size_t i = 0; i < map->capacity; i++) {
            if (map->places[i].thing)
                larger.places[place_of(&larger, &map->places[i].key)] = map->places[i];
        }
        free(map->places);
        *map = larger;
    }
    map->places[place_of(map, key)] = (struct tw_map_entry){*key, thing};
    map->count++;
    return true;
}

/* Entries that have passed the place on their way from home move up. */
void tw_map_remove(struct tw_map *map, const struct tw_map_key *key)
{
    const size_t mask = map->capacity - 1;
    size_t hole = place_of(map, key);
    for (size_t at = (hole + 1) & mask; map->places[at].thing; at = (at + 1) & mask) {
        if (((at - home_of(map, &map->places[at].key)) & mask) >= ((at - hole) & mask)) {
            map->places[hole] = map->places[at];
            hole = at;
        }
    }
    map->places[hole].thing = NULL;
    map->count--;
}

void tw_map_free(struct tw_map *map)
{
    free(map->places);
    *map = (struct tw_map){0};
}
