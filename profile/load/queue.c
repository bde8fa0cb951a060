#include "profile/load/queue.h"

enum {
    BLOCK_SIZE = 1 << 17,
    MOST_BLOCKS = 96,
    FETCH_AHEAD = 1024, /* bytes: another core wrote them */
};

typedef struct {
    size_t used, capacity;
    _Alignas(uint64_t) char bytes[];
} Block;

typedef struct Worker {
    TdStage stage;
    GThreadPool *thread; /* one, so that blocks keep their order */
    struct Worker *next; /* or NULL */
    GAsyncQueue *spent;
} Worker;

struct TdQueue {
    Worker *workers;
    GAsyncQueue *spent;
    Block *filling;
    size_t n_blocks;
};

static void deliver(void *data, void *user_data) {
    Block *block = data;
    const Worker *worker = user_data;
    for (size_t at = 0; at < block->used;) {
        TdMessage *messages[TD_BATCH_MESSAGES];
        size_t count = 0;
        for (; count < TD_BATCH_MESSAGES && at < block->used; at += messages[count++]->size) {
            messages[count] = (TdMessage *)(block->bytes + at);
            __builtin_prefetch(block->bytes + MIN(at + FETCH_AHEAD, block->used));
        }
        worker->stage.handler(worker->stage.receiver, messages, count);
    }
    if (worker->next)
        g_thread_pool_push(worker->next->thread, block, NULL);
    else /* to the front, so that the block that is still in the cache is filled next */
        g_async_queue_push_front(worker->spent, block);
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

TdQueue *td_queue_new(const TdStage *stages, size_t n_stages) {
    TdQueue *queue = g_new0(TdQueue, 1);
    queue->spent = g_async_queue_new_full(g_free);
    queue->workers = g_new(Worker, n_stages);
    for (size_t i = 0; i < n_stages; i++) {
        Worker *worker = &queue->workers[i];
        *worker = (Worker){stages[i], g_thread_pool_new(deliver, worker, 1, TRUE, NULL),
                           i + 1 < n_stages ? worker + 1 : NULL, queue->spent};
    }
    queue->filling = empty_block(queue, BLOCK_SIZE);
    return queue;
}

void *td_queue_add(TdQueue *queue, TdMessageKind kind, size_t size) {
    size = (size + sizeof(uint64_t) - 1) & ~(sizeof(uint64_t) - 1);
    if (queue->filling->used + size > queue->filling->capacity) {
        g_thread_pool_push(queue->workers->thread, queue->filling, NULL);
        queue->filling = empty_block(queue, MAX(size, BLOCK_SIZE));
    }
    TdMessage *message = (TdMessage *)(queue->filling->bytes + queue->filling->used);
    queue->filling->used += size;
    *message = (TdMessage){size, kind};
    return message;
}

void td_queue_finish(TdQueue *queue) {
    g_thread_pool_push(queue->workers->thread, queue->filling, NULL);
    for (Worker *worker = queue->workers; worker; worker = worker->next)
        g_thread_pool_free(worker->thread, FALSE, TRUE);
    g_free(queue->workers);
    g_async_queue_unref(queue->spent);
    g_free(queue);
}
