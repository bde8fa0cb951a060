/* A kernel module's DWARF means nothing until it is relocated. libdwfl would do that only for a
 * file that it opens itself, and with a layout of its own. */
#pragma once

#include "symbols/elf/file.h"

/* Where the copy has the module's text. Address 0 would mean code that was discarded. */
#define TD_RELOCATED_TEXT (UINT64_C(1) << 40)

/* A relocated copy of the module's DWARF. NULL unless it is for x86-64 or little-endian arm64.
 */
TdElfFile *td_relocate_module(const TdElfFile *module);
