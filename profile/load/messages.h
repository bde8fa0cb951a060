/* What passes from the stage that reads to those that name and sum. */
#pragma once

#include "profile/profile.h"

/* What a location is called. Locations that are called alike share one. */
typedef struct {
    /* A leaf's rows and their labels, in the dimensions that its address decides. Each is TD_NONE
     * until it is known. */
    struct {
        uint32_t key, label;
    } rows[TD_N_DIMENSIONS];
    uint32_t role; /* TdRole */
    uint32_t n_frames;
    uint32_t frames[]; /* labels for the call tree, outermost first */
} TdNamedPlace;

/* Naming turns the first member of these into the second. */
typedef union {
    TdLocation location;
    TdNamedPlace *place;
} TdSite;
typedef union {
    uint32_t raw;   /* a number, or a name's GQuark */
    uint32_t label; /* only if the profile has the dimension; TD_NONE if the sample has not */
} TdSampleValue;

typedef enum {
    TD_MESSAGE_CALLERS,
    TD_MESSAGE_WINDOW,
    TD_MESSAGE_SLEEP,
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
    bool broken;    /* its outermost callers are missing; shares none with a chain that is not */
    TdSite fresh[]; /* the rest, going inwards */
} TdCallersMessage;

typedef struct {
    TdMessage header;
    uint32_t series, track;
    uint32_t task;    /* a small number for the thread */
    uint32_t callers; /* TD_NONE without a call stack */
    uint32_t address; /* naming's number for the leaf's location */
    TdFlaw flaw : 8;  /* TD_SOUND if it has none */
    bool exact;
    bool close; /* as in TdWindow */
    bool kept;  /* by the filters so far; the leaf and the callers mean nothing otherwise */
    bool idle;  /* set aside as a CPU's idle time, and then not kept */
    bool callers_matter; /* to its activity */
    bool begins_sleep;
    uint8_t activity; /* TdActivity, once it is named */
    TdSampleValue values[TD_N_SAMPLE_DIMENSIONS];
    TdSite leaf;
    uint64_t time;
    uint64_t counts[]; /* what memory/message.h describes may follow them */
} TdWindowMessage;

/* Ends the sleep that a window of the task began. */
typedef struct {
    TdMessage header;
    uint32_t task;
    uint64_t nanoseconds;
} TdSleepMessage;

#define TD_SAMPLE_VALUE(window, by) ((window)->values[(by)-TD_FIRST_SAMPLE_DIMENSION])
