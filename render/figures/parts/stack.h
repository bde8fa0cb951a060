/* Which nodes make up a stacked bar, and where each lies in it. */
#pragma once

#include "render/figures/parts/key.h"

#define TD_WHISKER_NOTE "Whiskers are 95% intervals."

typedef enum {
    TD_STACK_BARE,
    TD_STACK_NUMBERED, /* segments have whiskers, and their values where those fit */
    TD_STACK_NAMED,    /* likewise, with their names */
} TdStackStyle;

typedef struct {
    size_t node;
    double start, end; /* percent; the last end need not be 100 */
    size_t lane;
    bool remainder; /* what its drawn children leave of the node */
} TdSegment;

typedef struct {
    const TdQuantity *nodes;
    size_t n_nodes;
    int level;
    TdUnit unit;
    bool apart;     /* no node stacks, so each has a lane of its own */
    size_t n_lanes; /* 0 with no nodes */
    double extent;  /* the furthest end so far, and at least 100 */
    bool *used;     /* for each node, whether it has been a segment */
    GArray *segments;
} TdStack;

void td_stack_init(TdStack *stack, const TdQuantity *nodes, size_t n_nodes, int level);
void td_stack_clear(TdStack *stack);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TdStack, td_stack_clear)

/* The TdSegments of one row, which last until the next call. */
const GArray *td_stack_split(TdStack *stack, const TdValue *values);

/* Splits a row, and extends the stack to the end of its whiskers. */
void td_stack_make_room(TdStack *stack, const TdValue *values, TdMarks marks);

/* The key to all that has been split. */
void td_stack_draw_key(const TdStack *stack, TdSheet *sheet);

/* One row's segments in `rect`, whose width stands for the stack's extent. Each hover title begins
 * with `name`. A row with marks has no labels or whiskers. */
void td_stack_draw(TdStack *stack, TdSheet *sheet, TdRect rect, const TdValue *values,
                   TdMarks marks, const char *name, TdStackStyle style);

/* "Memory bound: 61.0% of slots (95% interval 59.8 to 62.3)" */
const char *td_describe_value(TdSheet *sheet, const TdQuantity *quantity, TdValue value);
