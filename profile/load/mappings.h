/* Tells the symbols which code the recording maps, and what it says of that code's files. */
#pragma once

#include "reader/record.h"
#include "symbols/symbols.h"

void td_observe_mappings(TdSymbols *symbols, const TdRecord *record);
