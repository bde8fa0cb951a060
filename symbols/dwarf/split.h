/* Split DWARF. The binary keeps a skeleton of each unit, with its lines and addresses, and the
 * entries lie in another file. libdw would join the two only for a .dwo that it opens unchecked,
 * and knows no packages before elfutils 0.191, so the addresses are looked up here. */
#pragma once

#include "symbols/elf/file.h"

#include <elfutils/libdw.h>

typedef struct TdSplitFiles TdSplitFiles;
typedef struct TdSplitUnit TdSplitUnit;

/* `skeletons` is the file with the DWARF, and must outlive the result. `homes` are the paths of the
 * binary and its debug file, beside which the others may lie; it takes them. */
TdSplitFiles *td_split_files_new(const TdElfFile *skeletons, GPtrArray *homes, const char *symfs);
void td_split_files_free(TdSplitFiles *files);

/* The name of a skeleton's .dwo file, or NULL for any other unit. */
const char *td_split_name(Dwarf_Die *unit);

/* NULL if `skeleton` is none, or no file has its entries. It lasts as long as `files`. */
TdSplitUnit *td_split_unit(TdSplitFiles *files, Dwarf_Die *skeleton);
Dwarf_Die td_split_unit_die(const TdSplitUnit *unit);

/* Reads the address ranges of an entry, of a split unit or of an ordinary one. */
typedef void TdRangeVisitor(uint64_t start, uint64_t end, void *data);
void td_visit_ranges(const TdSplitUnit *unit, Dwarf_Die *die, TdRangeVisitor *visit, void *data);
