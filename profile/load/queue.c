#include "profile/load/queue.h"

enum {
    BLOCK_SIZE = 1 << 17,
    MOST_BLOCKS = 128,
};

typedef struct {
    size_t used, capacity;
    _Alignas(uint64_t) char bytes[];
} Block;

struct TdQueue {
    TdMessageHandler *handler;
    void *receiver;
    GThreadPool *worker; /* one thread, so that blocks keep their order */
    GAsyncQueue *spent;
    Block *filling;
    size_t n_blocks;
};

static void deliver(void *data, void *user_data) {
    Block *block = data;
    TdQueue *queue = user_data;
    for (size_t at = 0; at < block->used;) {
        const TdMessage *messages[TD_BATCH_MESSAGES];
        size_t count = 0;
        for (; count < TD_BATCH_MESSAGES && at < block->used; at += messages[count++]->size)
            messages[count] = (const TdMessage *)(block->bytes + at);
        queue->handler(queue->receiver, messages, count);
    }
    /* To the front, so that the block that is still in the cache is filled next. */
    g_async_queue_push_front(queue->spent, block);
}

static Block *empty_block(TdQueue *queue, size_t capacity) {
    Block *block = queue->n_blocks < MOST_BLOCKS ? g_async_queue_try_pop(queue->spent)
                                                 : g_async_queue_pop(queue->spent);
    queue->n_blocks += block == NULL;
    if (!block || block->capacity < capacity) {
        block = g_realloc(block, sizeof *block + capacity);
        block->capacity = capacity;
    }
    block->used = 0;
    return block;
}

TdQueue *td_queue_new(TdMessageHandler *handler, void *receiver) {
    TdQueue *queue = g_new0(TdQueue, 1);
    queue->handler = handler;
    queue->receiver = receiver;
    queue->worker = g_thread_pool_new(deliver, queue, 1, TRUE, NULL);
    queue->spent = g_async_queue_new_full(g_free);
    queue->filling = empty_block(queue, BLOCK_SIZE);
    return queue;
}

void *td_queue_add(TdQueue *queue, TdMessageKind kind, size_t size) {
    size = (size + sizeof(uint64_t) - 1) & ~(sizeof(uint64_t) - 1);
    if (queue->filling->used + size > queue->filling->capacity) {
        g_thread_pool_push(queue->worker, queue->filling, NULL);
        queue->filling = empty_block(queue, MAX(size, BLOCK_SIZE));
    }
    TdMessage *message = (TdMessage *)(queue->filling->bytes + queue->filling->used);
    queue->filling->used += size;
    *message = (TdMessage){size, kind};
    return message;
}

void td_queue_finish(TdQueue *queue) {
    g_thread_pool_push(queue->worker, queue->filling, NULL);
    g_thread_pool_free(queue->worker, FALSE, TRUE);
    g_async_queue_unref(queue->spent);
    g_free(queue);
}
