#include "profile/load/queue.h"

enum {
    BLOCK_SIZE = 1 << 17,
    MOST_BLOCKS = 48,
    BACKLOG = 4,          /* with more blocks waiting, the thread that reads helps */
    REFILLED_AT_ONCE = 8, /* so that it is seldom woken */
    CACHE_LINE = 64,
    FETCH_AHEAD = 4096, /* bytes: another core wrote them */
};

typedef struct {
    size_t used, capacity;
    _Alignas(uint64_t) char bytes[];
} Block;

struct TdQueue {
    const TdStage *stages;
    size_t n_stages;
    GThread *worker;
    Block *filling;
    size_t n_blocks;

    GMutex mutex; /* for what follows */
    GCond changed;
    GQueue unnamed, named, spent;
    bool naming; /* a thread is taking a block through the stages before the last */
    bool closed;
};

static void deliver(Block *block, const TdStage *stages, size_t n_stages) {
    for (size_t at = 0, fetched = 0; at < block->used;) {
        TdMessage *messages[TD_BATCH_MESSAGES];
        size_t count = 0;
        for (; count < TD_BATCH_MESSAGES && at < block->used; at += messages[count++]->size) {
            messages[count] = (TdMessage *)(block->bytes + at);
            for (; fetched < MIN(at + FETCH_AHEAD, block->used); fetched += CACHE_LINE)
                td_prefetch(block->bytes + fetched);
        }
        for (const TdStage *stage = stages; stage < stages + n_stages; stage++)
            stage->handler(stage->receiver, messages, count);
    }
}

/* These two are called with the mutex, and let go of it while they work. False if there is no block
 * for them. */

static bool name_block(TdQueue *queue) {
    Block *block = queue->naming ? NULL : g_queue_pop_head(&queue->unnamed);
    if (!block)
        return false;
    queue->naming = true;
    g_mutex_unlock(&queue->mutex);
    deliver(block, queue->stages, queue->n_stages - 1);
    g_mutex_lock(&queue->mutex);
    queue->naming = false;
    g_queue_push_tail(&queue->named, block);
    g_cond_broadcast(&queue->changed);
    return true;
}

static bool sum_block(TdQueue *queue) {
    Block *block = g_queue_pop_head(&queue->named);
    if (!block)
        return false;
    g_mutex_unlock(&queue->mutex);
    deliver(block, queue->stages + queue->n_stages - 1, 1);
    g_mutex_lock(&queue->mutex);
    /* To the front, so that the block that is still in the cache is filled next. */
    g_queue_push_head(&queue->spent, block);
    if (queue->spent.length >= REFILLED_AT_ONCE)
        g_cond_broadcast(&queue->changed);
    return true;
}

static void *work(void *data) {
    TdQueue *queue = data;
    g_mutex_lock(&queue->mutex);
    for (;;) {
        if (sum_block(queue) || name_block(queue))
            continue;
        if (queue->closed && !queue->naming)
            break;
        g_cond_wait(&queue->changed, &queue->mutex);
    }
    g_mutex_unlock(&queue->mutex);
    return NULL;
}

static Block *with_room(Block *block, size_t capacity) {
    if (!block || block->capacity < capacity) {
        block = g_realloc(block, sizeof *block + capacity);
        block->capacity = capacity;
    }
    block->used = 0;
    return block;
}

static G_GNUC_NO_INLINE void change_block(TdQueue *queue, size_t capacity) {
    g_mutex_lock(&queue->mutex);
    g_queue_push_tail(&queue->unnamed, queue->filling);
    g_cond_broadcast(&queue->changed);
    while (queue->unnamed.length + queue->named.length > BACKLOG && name_block(queue))
        continue;
    while (!queue->spent.length && queue->n_blocks == MOST_BLOCKS)
        if (!name_block(queue))
            g_cond_wait(&queue->changed, &queue->mutex);
    Block *block = g_queue_pop_head(&queue->spent);
    g_mutex_unlock(&queue->mutex);
    queue->n_blocks += block == NULL;
    queue->filling = with_room(block, capacity);
}

TdQueue *td_queue_new(const TdStage *stages, size_t n_stages) {
    TdQueue *queue = g_new(TdQueue, 1);
    *queue = (TdQueue){stages, n_stages, .filling = with_room(NULL, BLOCK_SIZE), .n_blocks = 1};
    g_mutex_init(&queue->mutex);
    g_cond_init(&queue->changed);
    queue->worker = g_thread_new("summing", work, queue);
    return queue;
}

void *td_queue_add(TdQueue *queue, TdMessageKind kind, size_t size) {
    size = (size + sizeof(uint64_t) - 1) & ~(sizeof(uint64_t) - 1);
    if (queue->filling->used + size > queue->filling->capacity)
        change_block(queue, MAX(size, BLOCK_SIZE));
    TdMessage *message = (TdMessage *)(queue->filling->bytes + queue->filling->used);
    queue->filling->used += size;
    *message = (TdMessage){size, kind};
    return message;
}

void td_queue_finish(TdQueue *queue) {
    g_mutex_lock(&queue->mutex);
    g_queue_push_tail(&queue->unnamed, queue->filling);
    queue->closed = true;
    g_cond_broadcast(&queue->changed);
    while (queue->unnamed.length)
        if (!name_block(queue))
            g_cond_wait(&queue->changed, &queue->mutex);
    g_mutex_unlock(&queue->mutex);
    g_thread_join(queue->worker);
    g_queue_clear_full(&queue->spent, g_free);
    g_cond_clear(&queue->changed);
    g_mutex_clear(&queue->mutex);
    g_free(queue);
}
