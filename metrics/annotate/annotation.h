/* Listings of functions: their loops, lines and instructions, with the time of each. What is shown
 * and what is folded is decided here, for all outputs. Text is printable, as in a report. */
#pragma once

#include "metrics/source_texts.h"

typedef struct {
    uint64_t samples, weight;
    uint64_t *counts;       /* for each of the report's events; NULL without samples */
    const TdMemory *memory; /* as in a row; sums of several instructions have no percentiles */
} TdCost;

typedef struct {
    const char *path; /* for finding its text, and not to be shown */
    const char *name;
    TdSourceState state; /* means nothing unless the report may read sources */
} TdListedFile;

typedef struct {
    const TdListedFile *file;
    uint32_t number;
    const char *text; /* without its indentation, and cut if very long; or NULL */
    TdCost cost;      /* in the whole function */
} TdListedLine;

typedef struct TdListedLoop {
    uint64_t address; /* of its header */
    uint32_t depth;
    const char *place;                 /* "solve.c:42", or its address */
    const struct TdListedLoop *parent; /* NULL at the top, and far above any part that is shown */
    uint64_t weight, own_weight;       /* with and without its inner loops */
    const TdRow *row;                  /* that of --by loop, or NULL if it has no verdict to give */
} TdListedLoop;

/* An instruction, or a fold in place of some. */
typedef struct {
    TdCost cost;
    const char *text; /* NULL in a fold */
    uint64_t address;
    TdInstructionKind kind;
    const char *callee;       /* where it leaves the function for one with a name, else NULL */
    const TdListedLine *line; /* or NULL */
    bool is_header, is_latch; /* it begins its loop, or branches back to there */

    uint32_t n_folded;         /* the part's own instructions */
    uint32_t n_inner;          /* loops that begin here, whose code is in other parts */
    const TdListedLoop *inner; /* the only one of those, if it is listed */
} TdListedStep;

/* A loop without its inner loops, or the code outside all loops, in one compiled copy. */
typedef struct {
    const TdListedLoop *loop; /* or NULL */
    uint64_t entry;           /* of the copy */
    TdCost cost;
    GArray *steps; /* of TdListedStep, by address */
} TdListedPart;

typedef enum {
    TD_CODE_READ,
    TD_CODE_IN_KERNEL,
    TD_CODE_IN_MEMORY, /* as a JIT's is */
    TD_CODE_MISSING,
    TD_CODE_REBUILT,
    TD_CODE_UNCHECKED, /* a saved profile's binary has no build-id */
    TD_CODE_UNNAMED,   /* nothing tells where its functions begin */
    TD_CODE_UNDECODED,
} TdCodeState;

typedef struct {
    const TdCore *core;
    const TdRow *function;
    TdCodeState state;  /* the rest is empty unless the code was read */
    size_t n_copies;    /* that the compiler made, and that have samples */
    GPtrArray *parts;   /* of TdListedPart, by falling weight */
    GPtrArray *loops;   /* of TdListedLoop, each followed by its inner ones, by falling weight */
    GPtrArray *lines;   /* of TdListedLine: those with samples, by falling weight */
    GPtrArray *files;   /* of TdListedFile */
    TdCost cold;        /* of the parts that are left out */
    uint64_t n_cold;    /* their instructions */
    TdCost unread;      /* at addresses where no instruction was found */
    TdCost lineless;    /* of instructions with no line */
    bool samples_moved; /* back from the addresses that perf gives */
    bool lines_skipped; /* reading them would have been slow */
} TdListing;

typedef struct {
    const char *function;  /* a name as for --symbols, or NULL for the hottest that can be read */
    size_t most_functions; /* of each core */
    double least_share;    /* of a function, in percent */
    size_t most_instructions; /* in each listing; the last loop may add a few */
    bool loop_verdicts;       /* from the profile's loop rows, if it has any */
    bool quick;               /* no lines from debug information that is slow to unpack */
} TdAnnotationOptions;

typedef struct {
    const TdReport *report;
    GPtrArray *listings; /* of TdListing, by core and then by falling weight */
    /* Likewise, those whose code cannot be read and that would else have been among them. */
    GPtrArray *passed_over;
} TdAnnotation;

/* Borrows `report` and `code`, which are of one profile. Both arrays are empty if no function has
 * that name. Lines have text if the report may read sources. */
TdAnnotation *td_annotation_new(const TdReport *report, const TdMachineCode *code,
                                const TdAnnotationOptions *options);
void td_annotation_free(TdAnnotation *annotation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdAnnotation, td_annotation_free)

/* Index of the listing of the function that a row is or lies in, or -1. */
int td_annotation_find(const TdAnnotation *annotation, const TdCore *core, const TdRow *row);

/* In percent of the function's time. */
static inline double td_listing_share(const TdListing *listing, uint64_t weight) {
    return weight ? 100 * (double)weight / (double)listing->function->weight : 0;
}
