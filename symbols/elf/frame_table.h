/* Where functions begin and end by .eh_frame, which stripping leaves in place. */
#pragma once

#include "symbols/elf/file.h"
#include "symbols/symbols.h"

typedef struct TdFrameTable TdFrameTable;

/* Reads no entry until it is needed. `file` must outlive the result. */
TdFrameTable *td_frame_table_new(const TdElfFile *file);
/* Accepts NULL. */
void td_frame_table_free(TdFrameTable *table);

/* The code of the entry that covers `address`. */
bool td_frame_table_find(TdFrameTable *table, uint64_t address, TdExtent *extent);

/* Equal for files whose functions lie alike. It reads the whole table. */
uint64_t td_frame_table_hash(const TdFrameTable *table);
