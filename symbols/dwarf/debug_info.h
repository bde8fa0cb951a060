/* Source lines and inlined functions from one file's DWARF. */
#pragma once

#include "symbols/elf/units.h"
#include "symbols/evidence/source.h"
#include "symbols/symbols.h"

#include <elfutils/libdw.h>

typedef struct TdDebugInfo TdDebugInfo;

/* NULL if the file's DWARF is absent or incomplete. `units` may be NULL. Both must outlive the
 * result. It takes `homes`, the paths beside which split DWARF may lie. */
TdDebugInfo *td_debug_info_open(const TdSymbolOptions *options, const TdElfFile *file,
                                TdUnits *units, GPtrArray *homes);
void td_debug_info_free(TdDebugInfo *info);

/* Takes the function at `address` in frames[0]. Adds its line, moves it behind the functions that
 * are inlined there, and gives the number of frames. */
size_t td_debug_info_describe(TdDebugInfo *info, uint64_t address, TdDetail detail,
                              TdSourceFrame *frames, size_t limit);

/* Sets the file and line at which the function that begins at `address` opens, if they are known.
 */
void td_debug_info_place_entry(TdDebugInfo *info, uint64_t address, TdSourceFrame *frame);

/* Fills in what the line table tells of the source file at `address`. */
void td_debug_info_find_evidence(TdDebugInfo *info, uint64_t address, TdSourceEvidence *evidence);

/* The file that was compiled to the function at `address`, with as many folders as tell it from the
 * binary's other files of that name. NULL if it is not known. */
const char *td_debug_info_compiled_file(TdDebugInfo *info, uint64_t address);

/* .debug_frame, or NULL. */
Dwarf_CFI *td_debug_info_frame_rules(TdDebugInfo *info);
