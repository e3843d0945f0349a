#include "base/pool.h"

enum {
    SLAB_THINGS = 64
};

bool tw_pool_grow(struct tw_pool *pool)
{
    char *slab =
        TW_RESERVE(&pool->slabs, pool->slabs.count + 1) ? calloc(SLAB_THINGS, pool->size) : NULL;
    if (!slab)
        return false;
    pool->slabs.items[pool->slabs.count++] = slab;
    for (size_t i = SLAB_THINGS; i > 0; i--)
        tw_pool_give(pool, slab + (i - 1) * pool->size);
    return true;
}

void tw_pool_free(struct tw_pool *pool)
{
    for (size_t i = 0; i < pool->slabs.count; i++)
        free(pool->slabs.items[i]);
    TW_FREE(&pool->slabs);
    pool->spare = NULL;
}
