#include "profile/load/queue.h"

enum {
    BATCH_SIZE = 1 << 17,
    MOST_BATCHES = 128,
};

typedef struct {
    size_t used, capacity;
    _Alignas(uint64_t) char bytes[];
} Batch;

struct TdQueue {
    TdMessageHandler *handler;
    void *receiver;
    GThreadPool *worker; /* one thread, so that batches keep their order */
    GAsyncQueue *spent;
    Batch *filling;
    size_t n_batches;
};

static void deliver(void *data, void *user_data) {
    Batch *batch = data;
    TdQueue *queue = user_data;
    for (size_t at = 0; at < batch->used;) {
        const TdMessage *message = (const TdMessage *)(batch->bytes + at);
        queue->handler(queue->receiver, message);
        at += message->size;
    }
    /* To the front, so that the batch that is still in the cache is filled next. */
    g_async_queue_push_front(queue->spent, batch);
}

static Batch *empty_batch(TdQueue *queue, size_t capacity) {
    Batch *batch = queue->n_batches < MOST_BATCHES ? g_async_queue_try_pop(queue->spent)
                                                   : g_async_queue_pop(queue->spent);
    queue->n_batches += batch == NULL;
    if (!batch || batch->capacity < capacity) {
        batch = g_realloc(batch, sizeof *batch + capacity);
        batch->capacity = capacity;
    }
    batch->used = 0;
    return batch;
}

TdQueue *td_queue_new(TdMessageHandler *handler, void *receiver) {
    TdQueue *queue = g_new0(TdQueue, 1);
    queue->handler = handler;
    queue->receiver = receiver;
    queue->worker = g_thread_pool_new(deliver, queue, 1, TRUE, NULL);
    queue->spent = g_async_queue_new_full(g_free);
    queue->filling = empty_batch(queue, BATCH_SIZE);
    return queue;
}

void *td_queue_add(TdQueue *queue, TdMessageKind kind, size_t size) {
    size = (size + sizeof(uint64_t) - 1) & ~(sizeof(uint64_t) - 1);
    if (queue->filling->used + size > queue->filling->capacity) {
        g_thread_pool_push(queue->worker, queue->filling, NULL);
        queue->filling = empty_batch(queue, MAX(size, BATCH_SIZE));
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
