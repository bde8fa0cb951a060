/* What the files that build a listing share. */
#pragma once

#include "metrics/annotate/annotation.h"
#include "metrics/core.h"

/* A sampled instruction. */
typedef struct {
    uint32_t copy, instruction;
    TdCost cost;
} TdHit;

/* One compiled copy of the function. */
typedef struct {
    TdShift shift; /* any of its own */
    TdBody *body;
    bool has_lines; /* they may be read */
    bool *shown;    /* for each instruction */
    TdIndex hits;   /* by instruction */
} TdCopy;

typedef struct {
    TdListing *listing;
    TdCoreState *state; /* owns what the listing's arrays point to */
    const TdMachineCode *code;
    const TdAnnotationOptions *options;
    GArray *copies;    /* of TdCopy */
    GArray *hits;      /* of TdHit, by falling weight */
    GHashTable *files; /* by path */
    GPtrArray *lines;  /* all that were met */
    TdIndex line_numbers;
} TdLister;

/* Both belong to the caller. The first has no code. */
TdListing *td_listing_new(const TdCore *core, uint32_t function, TdCodeState state);
void td_listing_free(TdListing *listing);

/* Fills a new listing, but for the text of its lines, which it adds to `lines`. */
void td_listing_fill(TdListing *listing, uint32_t function, const TdMachineCode *code,
                     const TdAnnotationOptions *options, GPtrArray *lines);

void td_add_cost(TdCoreState *state, TdCost *sum, const TdCost *more);
/* For sorting, by falling weight. */
int td_compare_costs(const TdCost *a, const TdCost *b);

/* NULL if the instruction has none. */
TdListedLine *td_lister_line(TdLister *lister, const TdCopy *copy, uint32_t instruction);
/* Call it once the evidence on their files is in, which is after all listings are filled. */
void td_read_lines(const TdReport *report, const GPtrArray *lines);

/* Adds the parts and loops that hold the copy's shown instructions. */
void td_lister_add_parts(TdLister *lister, const TdCopy *copy);
