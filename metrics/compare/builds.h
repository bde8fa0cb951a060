/* A function without a symbol is named by its address, which means nothing in another build. */
#pragma once

#include "metrics/compare/compare.h"
#include "profile/tally/shelf.h"

/* Where the inputs ran different builds of a binary, moves such functions into its [unknown] row,
 * which does compare. All but the first end on `shelf`. */
void td_fold_addresses_of_other_builds(const TdComparisonInput *inputs, size_t n_inputs,
                                       TdShelf *shelf);
