#include "reader/bytes/block.h"

struct TdReadBlockPool {
    GAsyncQueue *idle; /* the one used last comes first */
};

TdReadBlockPool *td_read_block_pool_new(void) {
    TdReadBlockPool *pool = g_new(TdReadBlockPool, 1);
    pool->idle = g_async_queue_new_full(g_free);
    return pool;
}

void td_read_block_pool_free(TdReadBlockPool *pool) {
    g_async_queue_unref(pool->idle);
    g_free(pool);
}

TdReadBlock *td_read_block_new(TdReadBlockPool *pool) {
    TdReadBlock *block = g_async_queue_try_pop(pool->idle);
    if (!block)
        block = g_new(TdReadBlock, 1);
    block->pool = pool;
    block->queued_runs = 0;
    g_atomic_ref_count_init(&block->references);
    return block;
}

TdReadBlock *td_read_block_ref(TdReadBlock *block) {
    g_atomic_ref_count_inc(&block->references);
    return block;
}

void td_read_block_unref(TdReadBlock *block) {
    if (g_atomic_ref_count_dec(&block->references))
        g_async_queue_push_front(block->pool->idle, block);
}
