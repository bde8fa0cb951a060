/* Which tallies a run keeps, so that it pays for no others. */
#pragma once

#include "profile/profile.h"

/* What the call tree is wanted for, by rising need. It is most of the cost of loading. */
typedef enum {
    TD_STACKS_UNUSED,
    TD_STACKS_FOR_VERDICTS, /* to name a blended row's sound caller in place of its verdict */
    TD_STACKS_FOR_CALLERS,  /* to name that caller even where there are no nodes to judge */
    TD_STACKS_SHOWN,
} TdStackUse;

/* What a run's outputs ask of a profile. */
typedef struct {
    TdDimension by;
    bool children;
    TdStackUse stacks; /* the greatest of the outputs' */
    bool lines;        /* beside the rows */
    bool instructions; /* for a mix or a listing */
    bool loop_verdicts;
    bool raw;
    bool timeline;
    bool ranges; /* rows and frames for any range of time */
    bool saving;
} TdNeeds;

enum {
    TD_MOST_TALLIES = 58
};

typedef struct {
    size_t n_shapes;
    TdShape shapes[TD_MOST_TALLIES];
    TdStackUse stacks;     /* the events decide whether a lesser use adds the call tree */
    TdDimension frames;    /* of the call tree: functions, lines or loops */
    bool callees;          /* rows may have to include theirs */
    bool source_positions; /* the bulky part of the next, which lets a fresh checkout pass */
    bool source_evidence;  /* by which a changed source file is known */
    /* Loop rows, where the events can give verdicts: they cost the decoding of all sampled code. */
    bool loop_verdicts, loops_charged;
} TdProfileParts;

/* Rows within a function are charged after the pass, when their samples' times are gone. */
bool td_rows_have_steps(TdDimension by);

TdProfileParts td_choose_parts(const TdNeeds *needs);

/* Does nothing if a shape with those dimensions is there. */
void td_parts_add(TdProfileParts *parts, TdShape shape);
bool td_parts_have(const TdProfileParts *parts, TdShape shape);

/* Whether the tally is made after the pass, from the samples of each address; and whether any is.
 */
bool td_follows_from_addresses(TdShape shape);
bool td_parts_need_addresses(const TdProfileParts *parts);

/* `parts` with what every profile has, and with the call tree if these events call for it. */
TdProfileParts td_parts_for(const TdProfileParts *parts, const TdProfile *profile);
