/* Compilers move each OpenMP region or task to a function of its own. This names it after the
 * source function that holds it, its order there, and its line. */
#pragma once

#include "symbols/elf/functions.h"
#include "symbols/image/debug_files.h"

typedef struct TdRegions TdRegions;

/* Reads all of the table's names. `shift` leads from the binary's addresses to the table's. The
 * arguments must outlive the result, which keeps its names in `strings`. */
TdRegions *td_regions_new(TdDebugFiles *files, TdFunctions *functions, uint64_t shift,
                          GStringChunk *strings);
/* Accepts NULL. */
void td_regions_free(TdRegions *regions);

/* The name of the region that the table's symbol is a part of. Its symbol is NULL if there is no
 * such region, or its function is not known. */
TdSourceFrame td_regions_name(TdRegions *regions, uint32_t index);
