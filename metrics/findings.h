/* The few rows that deserve attention first. */
#pragma once

#include "metrics/memory/memory.h"

enum {
    TD_MOST_OF_A_KIND = 3, /* top-down, from instructions, of data and of contention */
    TD_MOST_FINDINGS = 4 * TD_MOST_OF_A_KIND + 3, /* and those of imbalance, waiting and pages */
    TD_LEAST_SHARE = 5, /* percent of the time; VTune highlights nothing smaller either */
};

typedef enum {
    TD_FINDING_BOTTLENECK, /* top-down, as none of the others are */
    TD_FINDING_LOAD,
    TD_FINDING_OPERAND, /* arithmetic on memory */
    TD_FINDING_STORE,
    TD_FINDING_DIVIDE,
    TD_FINDING_ATOMIC,
    TD_FINDING_SCALAR, /* a loop, as is the next */
    TD_FINDING_MOSTLY_SCALAR,
    TD_FINDING_DATA,       /* what a function waits for, by memory samples */
    TD_FINDING_CONTENTION, /* for a cache line */
    TD_FINDING_IMBALANCE,
    TD_FINDING_WAITING,
    TD_FINDING_PAGES, /* the kernel's work on page faults and fresh pages */
} TdFindingKind;

typedef struct {
    TdFindingKind kind;
    TdActivity activity;
    const TdRow *row; /* has no label if it is about the whole run */
    size_t node;      /* the bottleneck */
    /* In percent: of the row's time; for data, of its sampled latency; for the last three kinds, of
     * the run. */
    double part;
    const char *place; /* a line or an address */
    const char *call;  /* of waiting: the runtime's function that the row calls, or NULL */
    double call_part;  /* percent of the waiting that lies under those calls */
    TdRowBalance balance;
    double saving;               /* the seconds that an even spread would save at most */
    const TdDataUse *use;        /* the data's costliest */
    const TdContendedLine *line; /* of contention */
    bool with_callees;           /* the row is a caller that stands for its callees */
    bool has_callers;            /* of waiting: stacks were recorded, and not consulted */
    bool has_line, is_memory_bound;
} TdFinding;

typedef struct {
    size_t count;
    /* Parallel ones, then top-down ones; the most costly first. */
    TdFinding items[TD_MOST_FINDINGS];
} TdFindings;

/* Lazy, as td_core_row() is. */
TdFindings td_core_findings(const TdCore *core);

/* Puts the program's own function in the place of a runtime's, if much of the waiting lies under
 * one of its calls. Only for outputs that always load the call tree: a saved profile has it anyway,
 * and must give the same findings as its recording. */
void td_name_waiting_callers(const TdCore *core, TdFindings *findings);
