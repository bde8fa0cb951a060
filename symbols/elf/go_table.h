/* Names, lines and inlined calls from a Go program's own table, .gopclntab. */
#pragma once

#include "symbols/elf/file.h"
#include "symbols/symbols.h"

typedef struct TdGoTable TdGoTable;

/* NULL if `file`, which must outlive the result, has none. */
TdGoTable *td_go_table_new(const TdElfFile *file);
void td_go_table_free(TdGoTable *table);

/* NULL if no Go function holds `address`. */
const char *td_go_table_name(const TdGoTable *table, uint64_t address);

bool td_go_table_extent(const TdGoTable *table, uint64_t address, TdExtent *extent);

/* As td_debug_info_describe, but 0 if no Go function holds `address`. */
size_t td_go_table_describe(const TdGoTable *table, uint64_t address, TdDetail detail,
                            TdSourceFrame *frames, size_t limit);
