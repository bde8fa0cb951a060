/* A top-down node or a ratio outside the tree, as reports describe it. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    TD_UNIT_SLOTS,   /* percent of all pipeline slots */
    TD_UNIT_CYCLES,  /* percent of all cycles */
    TD_UNIT_UOPS,    /* percent of the retired uops */
    TD_UNIT_PERCENT, /* percent of something else; only outside the tree */
    TD_UNIT_RATIO,   /* IPC, misses per thousand instructions, latency */
    TD_UNIT_COUNT,   /* grows with the size of the row */
} TdUnit;

/* How far a model, or one of its quantities, was checked. */
typedef enum {
    TD_CHECKED_NOT,      /* a user's or a vendor's file */
    TD_CHECKED_PROPOSAL, /* our own formulas */
    TD_CHECKED_FORMULAS, /* against the vendor's formulas */
    TD_CHECKED_COUNTS,   /* against published counts too */
    TD_CHECKED_PLAIN,    /* a metric that only restates what its events count */
} TdChecked;

typedef uint32_t TdColour; /* 0xRRGGBB */
#define TD_NO_COLOUR UINT32_MAX

/* What tells the nodes of level 1 apart where there is no colour: in grey figures and in pipes. */
typedef enum {
    TD_PATTERN_NONE, /* outside the tree */
    TD_PATTERN_PLAIN,
    TD_PATTERN_SOLID,
    TD_PATTERN_FAINT,
    TD_PATTERN_RISING,
    TD_PATTERN_FALLING,
    TD_PATTERN_UPRIGHT,
    TD_PATTERN_LEVEL,
    TD_N_PATTERNS,
} TdPattern;

typedef struct {
    const char *id;          /* memory_bound, ipc */
    const char *title;       /* "Memory bound", "IPC" */
    const char *short_title; /* for a narrow column, or NULL */
    const char *meaning;     /* one plain sentence */
    const char *advice;      /* one sentence on what to try in the code, or NULL */
    const char *formula;     /* for people to read */
    const char *threshold;   /* for people to read, or NULL */
    const char *source;
    const char *measured_in; /* "uncore clocks", which then ends the title too; or NULL */
    const char *set_title;   /* of a metric: the set that was recorded with it, or NULL */
    const char *parent_id;   /* NULL at level 1 and outside the tree */
    const char *root_id;     /* its ancestor at level 1, or itself; NULL outside the tree */
    int parent; /* index of the parent, or -1 if it has none or that was not recorded */
    int level;  /* from 1; 0 outside the tree */
    TdUnit unit;
    TdChecked checked;
    TdColour colour;        /* or TD_NO_COLOUR, where its model gives it none */
    TdColour family_colour; /* its parent's, else its root's, recorded or not; or TD_NO_COLOUR */
    TdPattern pattern;      /* its root's */
    bool stacks;            /* it and its stacking siblings divide their parent, or the whole */
    bool is_share;          /* a metric in percent that lies between 0 and 100 */
    bool is_difference;     /* a metric that may be negative; known only in a binding */
    bool estimate;          /* rests on assumptions, and must be labelled so */
    bool whole_run_only;    /* belongs to no function */
} TdQuantity;

/* Retiring is useful work, where every other node of level 1 is a loss. */
static inline bool td_is_retiring(const char *id) {
    return g_strcmp0(id, "retiring") == 0;
}

/* The ancestor of `node` at `level`, or the one nearest to that level that was recorded. A node
 * that is no deeper stands for itself. */
static inline size_t td_ancestor_at(const TdQuantity *nodes, size_t node, int level) {
    while (nodes[node].level > level && nodes[node].parent >= 0)
        node = (size_t)nodes[node].parent;
    return node;
}

/* Index of the quantity called `id` in any letter case, or -1. `id` may be NULL. */
static inline int td_find_quantity(const TdQuantity *quantities, size_t count, const char *id) {
    for (size_t i = 0; id && i < count; i++)
        if (g_ascii_strcasecmp(quantities[i].id, id) == 0)
            return (int)i;
    return -1;
}
