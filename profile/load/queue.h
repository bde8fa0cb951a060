/* Carries messages from the thread that reads records to the thread that names and sums them. It
 * holds enough that reading goes on while a symbol table loads, and no more. */
#pragma once

#include "profile/profile.h"

typedef struct TdQueue TdQueue;

typedef enum {
    TD_MESSAGE_CALLERS,
    TD_MESSAGE_WINDOW,
} TdMessageKind;

/* Begins every message. */
typedef struct {
    uint32_t size : 24;
    TdMessageKind kind : 8;
} TdMessage;

enum {
    TD_N_CHAINS = 1 << 16
};

/* Gives `number` to a chain of callers, until it is given to another. */
typedef struct {
    TdMessage header;
    uint32_t number;   /* below TD_N_CHAINS */
    uint32_t n_shared; /* outer callers that are those of the message before */
    uint32_t n_fresh;
    TdLocation fresh[]; /* the rest, going inwards */
} TdCallersMessage;

typedef struct {
    TdMessage header;
    uint32_t series, track;
    uint32_t callers; /* TD_NONE without a call stack */
    int32_t pid, tid, cpu;
    TdFlaw flaw; /* TD_SOUND if it has none */
    bool kept;   /* by the filters that need no names; `leaf` and `callers` are set only then */
    TdLocation leaf;
    uint64_t time;
    uint64_t counts[];
} TdWindowMessage;

/* Messages come in batches, so that the memory that they will need can be fetched ahead. */
enum {
    TD_BATCH_MESSAGES = 128
};
typedef void TdMessageHandler(void *receiver, const TdMessage *const *messages, size_t n_messages);

/* Starts a thread that hands the messages to `handler`, in order. */
TdQueue *td_queue_new(TdMessageHandler *handler, void *receiver);

/* Room for a message, with its header set. It must be filled before the next call. */
void *td_queue_add(TdQueue *queue, TdMessageKind kind, size_t size);

/* Waits until every message is handled, and frees the queue. */
void td_queue_finish(TdQueue *queue);
