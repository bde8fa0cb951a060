/* What rows are called. Only the names that are asked for are demangled. */
#pragma once

#include "metrics/report.h"

/* Ends the name of a function's code outside its loops, if those have rows too. */
#define TD_REST_MARK " [rest]"

typedef struct TdRowNames TdRowNames;

/* Borrows `profile` and `renames`, which is as in TdReportOptions. Owns every string that it gives
 * out. */
TdRowNames *td_row_names_new(const TdProfile *profile, char *const *renames);
void td_row_names_free(TdRowNames *names);

/* A printable copy of `bytes`, or NULL for NULL. */
const char *td_row_names_keep(TdRowNames *names, const char *bytes);

/* The name of a label's function: with its parameters only where it has overloads to tell apart. */
const char *td_row_names_function(TdRowNames *names, const TdLabel *label);

/* "solve [libsolver.so]": a name with the unit, else the binary, that tells it from its namesakes.
 * Both may be NULL. The caller frees it. */
char *td_placed_name(const char *name, const char *unit, const char *dso);

/* Whether `typed` is the function called `name`, with or without its parameters and its region. */
bool td_names_function(const char *name, const char *typed);

/* "solve.c:42", or without a line "0x1a2b0". */
const char *td_row_names_place(TdRowNames *names, const TdLabel *label);

/* What a frame of the call tree is a row of. */
static inline TdDimension td_frame_dimension(const TdLabel *label) {
    return label->depth ? TD_BY_LOOP : TD_BY_FUNCTION;
}

/* The base name of a label's file, with the fewest folders that tell it from the profile's others.
 */
const char *td_row_names_file(TdRowNames *names, const char *path);

/* Sets the fields of `row` that name it. */
void td_row_names_fill(TdRowNames *names, TdDimension by, const TdLabel *label, TdRow *row);
