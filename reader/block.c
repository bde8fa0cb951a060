#include "reader/block.h"

struct TdBlockPool {
    GAsyncQueue *idle; /* the one used last comes first */
};

TdBlockPool *td_block_pool_new(void) {
    TdBlockPool *pool = g_new(TdBlockPool, 1);
    pool->idle = g_async_queue_new_full(g_free);
    return pool;
}

void td_block_pool_free(TdBlockPool *pool) {
    g_async_queue_unref(pool->idle);
    g_free(pool);
}

TdBlock *td_block_new(TdBlockPool *pool) {
    TdBlock *block = g_async_queue_try_pop(pool->idle);
    if (!block)
        block = g_new(TdBlock, 1);
    block->pool = pool;
    block->queued_runs = 0;
    g_atomic_ref_count_init(&block->references);
    return block;
}

TdBlock *td_block_ref(TdBlock *block) {
    g_atomic_ref_count_inc(&block->references);
    return block;
}

void td_block_unref(TdBlock *block) {
    if (g_atomic_ref_count_dec(&block->references))
        g_async_queue_push_front(block->pool->idle, block);
}
