/* A top-down node or a ratio outside the tree, as reports describe it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    TD_UNIT_SLOTS,   /* percent of all pipeline slots */
    TD_UNIT_CYCLES,  /* percent of all cycles */
    TD_UNIT_PERCENT, /* percent of something else; only outside the tree */
    TD_UNIT_RATIO,   /* IPC, misses per thousand instructions, latency */
    TD_UNIT_COUNT,   /* grows with the size of the row */
} TdUnit;

typedef struct {
    const char *id;        /* memory_bound, ipc */
    const char *title;     /* "Memory bound", "IPC" */
    const char *meaning;   /* one plain sentence */
    const char *advice;    /* one sentence on what to try in the code, or NULL */
    const char *formula;   /* for people to read */
    const char *threshold; /* for people to read, or NULL */
    const char *source;
    const char *parent_id; /* NULL at level 1 and outside the tree */
    const char *root_id;   /* its ancestor at level 1, or itself; NULL outside the tree */
    int parent;            /* index of the parent, or -1 if it has none or that was not recorded */
    int level;             /* from 1; 0 outside the tree */
    TdUnit unit;
    bool stacks;         /* it and its stacking siblings divide their parent, or the whole */
    bool estimate;       /* rests on assumptions, and must be labelled so */
    bool whole_run_only; /* belongs to no function */
} TdQuantity;

/* Index of the quantity called `id` in any letter case, or -1. `id` may be NULL. */
static inline int td_find_quantity(const TdQuantity *quantities, size_t count, const char *id) {
    for (size_t i = 0; id && i < count; i++)
        if (g_ascii_strcasecmp(quantities[i].id, id) == 0)
            return (int)i;
    return -1;
}
