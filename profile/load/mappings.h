/* Tells the symbols which code the recording maps, and what it says of that code's files. */
#pragma once

#include "reader/reader.h"
#include "symbols/symbols.h"

/* `path` is what `reader` opened, and must outlive `symbols`. */
void td_begin_mappings(TdSymbols *symbols, const TdReader *reader, const char *path);

void td_observe_mappings(TdSymbols *symbols, const TdRecord *record);
