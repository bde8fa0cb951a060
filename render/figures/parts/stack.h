/* Which nodes make up a stacked bar, and where each lies in it. */
#pragma once

#include "render/figures/parts/axis.h"
#include "render/figures/parts/key.h"

typedef enum {
    TD_STACK_BARE,
    TD_STACK_NUMBERED, /* segments have their values where those fit, and whiskers below */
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
    TdMarks marks;       /* of any row */
    size_t whisker_rows; /* under each lane: whiskers that would touch take one each */
    double amount;       /* if not 0, numbers are parts of this, in place of percent */
} TdStack;

void td_stack_init(TdStack *stack, const TdQuantity *nodes, size_t n_nodes, int level);
void td_stack_deinit(TdStack *stack);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TdStack, td_stack_deinit)

/* The TdSegments of one row, which last until the next call. */
const GArray *td_stack_split(TdStack *stack, const TdValue *values);

/* Splits a row, and makes room for its whiskers. A stack that has no such room draws none. */
void td_stack_make_room(TdStack *stack, const TdValue *values, TdMarks marks, bool whiskers);
/* What they add to the height of each bar. */
double td_stack_whisker_height(const TdStack *stack);

/* The key to all that has been split, and then the entries of `further`, which may be NULL. */
void td_stack_draw_key(const TdStack *stack, TdSheet *sheet, const GArray *further);

/* One row's segments in `rect`, whose width stands for the stack's extent. Each hover title begins
 * with `name`. A row with marks has no labels or whiskers. */
void td_stack_draw(TdStack *stack, TdSheet *sheet, TdRect rect, const TdValue *values,
                   TdMarks marks, const char *name, TdStackStyle style);

/* "Memory bound: 61.0% of slots (95% interval 59.8 to 62.3)" */
const char *td_describe_value(TdSheet *sheet, const TdQuantity *quantity, TdValue value);
