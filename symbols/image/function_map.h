/* Which function of a binary holds an address: by its symbols, else by Go's table, else by the
 * unwinding table. Addresses are the binary's own. */
#pragma once

#include "symbols/elf/go_table.h"
#include "symbols/image/debug_files.h"

typedef struct TdFunctionMap TdFunctionMap;

/* Loads the symbols, and gives `files` their units. `go` may be NULL. Both must outlive the result,
 * which owns the names that it gives out. */
TdFunctionMap *td_function_map_new(TdDebugFiles *files, const TdGoTable *go);
void td_function_map_free(TdFunctionMap *map);

/* Whether it has only the exported symbols. */
bool td_function_map_is_stripped(const TdFunctionMap *map);

/* The symbol and unit, or NULLs. */
TdSourceFrame td_function_map_name(TdFunctionMap *map, uint64_t address);

/* As td_binary_extents. */
size_t td_function_map_extents(TdFunctionMap *map, uint64_t address, TdExtent *extents);

/* The address of the function called main, or 0. It reads the whole table. */
uint64_t td_function_map_main(const TdFunctionMap *map);
