/* The files of a trace, which the tracer writes and the virtual PMU replays.
 *
 *   names       each function's symbol, one to a line
 *   contexts    an array of Context: the call tree. Number 0 is the root, and parents come first
 *   thread-N    an array of Span for each thread, from 1 */
#pragma once

enum {
    SLOTS_PER_CYCLE = 6,
    MOST_THREADS = 16,
    MOST_FRAMES = 120, /* under perf's 127, so that every stack is whole */
    CONTEXT_BITS = 24,
};

typedef struct {
    unsigned parent, function;
} Context;

typedef enum {
    STALL_FETCH,
    STALL_MISPREDICT,
    STALL_MEMORY,
} StallCause;

/* One function spends the first three kinds of slot, evenly mixed, and then stalls. */
typedef struct {
    unsigned long context : CONTEXT_BITS;
    unsigned long retiring : 8, bandwidth : 8, core : 8;
    unsigned long stall : 14, cause : 2;
} Span;
