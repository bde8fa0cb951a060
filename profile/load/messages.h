/* What passes from the thread that reads to the one that names, and on to the one that sums. */
#pragma once

#include "profile/profile.h"

/* What a location is called. Locations that are called alike share one. */
typedef struct {
    uint32_t labels[TD_N_BY]; /* a leaf's, for the rows that an address decides; else TD_NONE */
    uint32_t keys[TD_N_BY];   /* the summing thread's note of those rows; TD_NONE until then */
    uint32_t n_frames;
    uint32_t frames[]; /* labels for the call tree, outermost first */
} TdNamedPlace;

/* Naming turns the first member of these into the second. */
typedef union {
    TdLocation location;
    TdNamedPlace *place;
} TdSite;
typedef union {
    int32_t number;
    uint32_t label; /* TD_NONE if the profile has no use for it */
} TdNumbered;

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
    TdSite fresh[]; /* the rest, going inwards */
} TdCallersMessage;

typedef struct {
    TdMessage header;
    uint32_t series, track;
    uint32_t task;    /* a small number for the thread */
    uint32_t callers; /* TD_NONE without a call stack */
    TdNumbered process, thread, cpu;
    TdFlaw flaw : 8; /* TD_SOUND if it has none */
    bool close;      /* as in TdWindow */
    bool kept;       /* by the filters so far; the leaf and the callers mean nothing otherwise */
    TdSite leaf;
    uint64_t time;
    uint64_t counts[];
} TdWindowMessage;
