/* A binary, and the files that hold what was stripped from it. Each is sought when first needed. */
#pragma once

#include "symbols/dwarf/debug_info.h"
#include "symbols/search.h"

typedef struct {
    const TdSymbolOptions *options;
    TdWanted wanted;
    bool from_jit; /* written by perf inject */
    TdElfFile *binary;
    TdUnits *units; /* the symbol table's, borrowed; NULL if there is none */

    /* The rest is filled in by the functions below. */
    TdElfFile *debug, *downloaded;
    const TdElfFile *with_dwarf;
    TdDebugInfo *info;
    bool sought_debug, sought_download, sought_info;
    bool has_slow_lines;
    uint64_t info_shift; /* what to add to the binary's addresses for `info` */
} TdDebugFiles;

/* Takes `binary`. */
void td_debug_files_init(TdDebugFiles *files, const TdSymbolOptions *options,
                         const TdWanted *wanted, TdElfFile *binary);
void td_debug_files_deinit(TdDebugFiles *files);

/* These give NULL if there is none. */
const TdElfFile *td_debug_files_local(TdDebugFiles *files);
const TdElfFile *td_debug_files_downloaded(TdDebugFiles *files);
TdDebugInfo *td_debug_files_info(TdDebugFiles *files);

/* The binary, if no file has any: it may still have .debug_frame. */
const TdElfFile *td_debug_files_with_dwarf(TdDebugFiles *files);

/* What to add to the binary's addresses for a file that was split off before prelinking. */
uint64_t td_debug_files_shift(const TdDebugFiles *files, const TdElfFile *other);
