/* The files that -gsplit-dwarf leaves: a .dwo holds one unit's entries, and a .dwp package those of
 * a whole program behind an index (DWARF 5, section 7.3.5; version 2 is GNU's for DWARF 4). */
#pragma once

#include "symbols/elf/sections.h"

#include <elfutils/libdw.h>

/* One unit, which stands alone: it needs nothing more of the file that it came from. */
typedef struct {
    TdElfFile *file;
    Dwarf *dwarf;
    Dwarf_Die die;
    TdElfCursor range_lists; /* of DWARF 5 */
} TdPackedUnit;

/* False if `file` has no unit with that id. */
bool td_packed_unit_init(TdPackedUnit *unit, const TdElfFile *file, uint64_t id);
void td_packed_unit_deinit(TdPackedUnit *unit);
