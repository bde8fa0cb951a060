/* Counted buffers that are used again while they are still in the cache. Threads may share them.
 * Reading into them takes half the CPU time of mapping the file. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Twice the largest record. */
#define TD_READ_BLOCK_SIZE ((size_t)128 << 10)

typedef struct TdReadBlockPool TdReadBlockPool;

typedef struct {
    TdReadBlockPool *pool;
    gatomicrefcount references;
    uint32_t queued_runs; /* the sorter's own count */
    uint8_t bytes[TD_READ_BLOCK_SIZE];
} TdReadBlock;

TdReadBlockPool *td_read_block_pool_new(void);
/* Its blocks must all have been released. */
void td_read_block_pool_free(TdReadBlockPool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdReadBlockPool, td_read_block_pool_free)

TdReadBlock *td_read_block_new(TdReadBlockPool *pool);
TdReadBlock *td_read_block_ref(TdReadBlock *block);
void td_read_block_unref(TdReadBlock *block);
