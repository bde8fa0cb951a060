/* Counted buffers that are used again while they are still in the cache. Threads may share them. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Twice the largest record. */
#define TD_BLOCK_SIZE ((size_t)128 << 10)

typedef struct TdBlockPool TdBlockPool;

typedef struct {
    TdBlockPool *pool;
    gatomicrefcount references;
    uint32_t queued_runs; /* the sorter's own count */
    uint8_t bytes[TD_BLOCK_SIZE];
} TdBlock;

TdBlockPool *td_block_pool_new(void);
/* Its blocks must all have been released. */
void td_block_pool_free(TdBlockPool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdBlockPool, td_block_pool_free)

TdBlock *td_block_new(TdBlockPool *pool);
TdBlock *td_block_ref(TdBlock *block);
void td_block_unref(TdBlock *block);
