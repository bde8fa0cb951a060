/* Compilers move a function's unlikely paths to a symbol of their own, NAME.cold or NAME.cold.1. */
#pragma once

#include "symbols/elf/functions.h"

typedef struct TdColdParts TdColdParts;

/* `functions` must outlive the result. */
TdColdParts *td_cold_parts_new(const TdFunctions *functions);
/* Accepts NULL. */
void td_cold_parts_free(TdColdParts *parts);

/* Writes the symbols of the function that has a part at `start`, the hot one first, and gives their
 * number: 0 if it is all in one piece. */
size_t td_cold_parts_find(TdColdParts *parts, uint64_t start, GElf_Sym *symbols, size_t limit);
