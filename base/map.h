/* Finds things by a key of four numbers, and can forget them again. It does not own them. Zeroed,
 * it is empty. */
#ifndef TW_BASE_MAP_H
#define TW_BASE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct tw_map_key {
    uint64_t words[4];
};

struct tw_map_entry {
    struct tw_map_key key;
    void *thing; /* NULL where the place is free */
};

struct tw_map {
    struct tw_map_entry *places;
    size_t capacity;
    size_t count;
};

uint32_t tw_map_hash(const struct tw_map_key *key);

/* NULL if there is none. */
void *tw_map_find(const struct tw_map *map, const struct tw_map_key *key);

/* The key must be new. False when memory runs out. */
bool tw_map_add(struct tw_map *map, const struct tw_map_key *key, void *thing);

/* The key must be there. */
void tw_map_remove(struct tw_map *map, const struct tw_map_key *key);

void tw_map_free(struct tw_map *map);

#endif
