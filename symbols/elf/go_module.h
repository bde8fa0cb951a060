/* Finds the table of functions that Go's runtime needs for its own stack traces, and that stripping
 * therefore leaves in place (runtime/symtab.go: pcHeader and moduledata). */
#pragma once

#include "base/index.h"
#include "symbols/elf/cursor.h"
#include "symbols/elf/file.h"

/* Each is named after the first release that wrote it. */
typedef enum {
    TD_GO_1_2,
    TD_GO_1_16,
    TD_GO_1_18,
    TD_GO_1_20,
} TdGoVersion;

typedef struct {
    const TdElfFile *file;
    TdGoVersion version;
    size_t pointer_size;
    size_t quantum; /* the size of the shortest instruction */
    uint64_t n_functions;
    TdElfCursor table; /* from its header on */
    /* Its parts. Before Go 1.16 there are no units, and most offsets count from the header. */
    TdElfCursor names, units, files, values, functions;
    uint64_t address; /* of the header */
    /* From Go 1.18 on, the addresses to which functions and their data are relative. The latter is
     * 0 if it is unknown. */
    uint64_t text, function_data;
    TdElfCursor relocations;
    TdIndex relocation_numbers; /* by address */
} TdGoModule;

/* False if `file`, which must outlive the module, has no such table. */
bool td_go_module_init(TdGoModule *module, const TdElfFile *file);
void td_go_module_deinit(TdGoModule *module);

/* The pointer at which `place` stands in the table, as a loader would relocate it. */
uint64_t td_go_module_pointer(const TdGoModule *module, TdElfCursor place);
