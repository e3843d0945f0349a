/* Things of one size that come and go quickly, and are all freed at the end. Zeroed, with the size
 * set, it is empty. */
#ifndef TW_BASE_POOL_H
#define TW_BASE_POOL_H

#include "base/vector.h"

struct tw_pool {
    size_t size; /* at least a pointer's, and a multiple of the thing's alignment */
    void *spare;
    TW_VECTOR(void *) slabs;
};

bool tw_pool_grow(struct tw_pool *pool);

/* NULL when memory runs out. Behind its first pointer's worth of bytes, a thing is as it was given
 * back, or zero if it is new. */
static inline void *tw_pool_take(struct tw_pool *pool)
{
    if (!pool->spare && !tw_pool_grow(pool))
        return NULL;
    void *thing = pool->spare;
    __builtin_memcpy((void *)&pool->spare, thing, sizeof pool->spare);
    return thing;
}

static inline void tw_pool_give(struct tw_pool *pool, void *thing)
{
    __builtin_memcpy(thing, (void *)&pool->spare, sizeof pool->spare);
    pool->spare = thing;
}

void tw_pool_free(struct tw_pool *pool);

#endif
