/* The one grammar of formulas, which covers our model files and the vendors' JSON. By rising
 * precedence: `A if C [else B]`, `or |`, `and &`, `not`, comparisons, `+ -`, `* /`, signs; with
 * brackets and the functions min, max and share. */
#pragma once

#include "metrics/engine/program.h"

enum {
    TD_MAX_FORMULA_NESTING = 100,
    TD_MAX_FORMULA_STEPS = 20000,
};

/* The last step is the result. Names are kept in `strings`. On failure, `offset` is where in `text`
 * the mistake lies. */
TdProgram *td_formula_parse(const char *text, GStringChunk *strings, size_t *offset,
                            GError **error);

/* The length of the name that `text` begins with, or 0. */
size_t td_formula_name_length(const char *text);
