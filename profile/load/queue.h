/* Carries messages from the thread that reads records to the thread that names and sums them. It
 * holds enough that reading goes on while a symbol table loads, and no more. */
#pragma once

#include "profile/profile.h"

typedef struct TdQueue TdQueue;

typedef enum {
    TD_MESSAGE_SITE,
    TD_MESSAGE_CALLERS,
    TD_MESSAGE_WINDOW,
} TdMessageKind;

/* Begins every message. */
typedef struct {
    uint32_t size : 24;
    TdMessageKind kind : 8;
} TdMessage;

/* A place in the code, not seen before. Sites are numbered in the order that they are sent. */
typedef struct {
    TdMessage header;
    TdLocation location;
    const char *region; /* stands for the binary where there is none */
} TdSiteMessage;

enum {
    TD_N_CHAINS = 1 << 17
};

/* Gives `number` to a chain of calling sites, until it is given to another. */
typedef struct {
    TdMessage header;
    uint32_t number;   /* below TD_N_CHAINS */
    uint32_t n_shared; /* outer sites that are those of the message before */
    uint32_t n_sites;
    uint32_t sites[]; /* the rest, going inwards */
} TdCallersMessage;

typedef struct {
    TdMessage header;
    uint32_t series, track;
    uint32_t leaf;    /* a site; TD_NONE if a filter dropped the sample */
    uint32_t callers; /* TD_NONE without a call stack */
    int32_t pid, tid, cpu;
    TdFlaw flaw; /* TD_SOUND if it has none */
    uint64_t time;
    uint64_t counts[];
} TdWindowMessage;

typedef void TdMessageHandler(void *receiver, const TdMessage *message);

/* Starts a thread that hands each message to `handler`, in order. */
TdQueue *td_queue_new(TdMessageHandler *handler, void *receiver);

/* Room for a message, with its header set. It must be filled before the next call. */
void *td_queue_add(TdQueue *queue, TdMessageKind kind, size_t size);

/* Waits until every message is handled, and frees the queue. */
void td_queue_finish(TdQueue *queue);
