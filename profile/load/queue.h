/* Carries messages in order through a row of stages, of which the last sums and the others name.
 *
 * Another thread sums. It also names, unless it has fallen behind: then the thread that adds the
 * messages does, so that neither waits for the other. No stage runs on both at once. A thread for
 * each stage would spend more on moving messages between caches than it saved. The queue holds
 * enough that reading goes on while a symbol table loads, and no more. */
#pragma once

#include "profile/load/messages.h"

typedef struct TdQueue TdQueue;

/* Messages come in batches, so that the memory that they will need can be fetched ahead. */
enum {
    TD_BATCH_MESSAGES = 128
};
typedef void TdMessageHandler(void *receiver, TdMessage *const *messages, size_t n_messages);

typedef struct {
    TdMessageHandler *handler;
    void *receiver;
} TdStage;

/* Borrows `stages`. */
TdQueue *td_queue_new(const TdStage *stages, size_t n_stages);

/* Room for a message, with its header set. It must be filled before the next call. */
void *td_queue_add(TdQueue *queue, TdMessageKind kind, size_t size);

/* Waits until every message has been through every stage, and frees the queue. */
void td_queue_finish(TdQueue *queue);
