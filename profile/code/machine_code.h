/* The instructions behind a whole profile's samples. A profile keeps only their locations, so this
 * opens the binaries again, by their paths and build-ids. */
#pragma once

#include "profile/code/addresses.h"

typedef struct {
    TdProfile *profile;
    TdSymbols *symbols;
    TdBodies *bodies;
    TdAddresses *addresses;
    GArray *locations; /* of uint32_t: each address's label */
    bool raw;
} TdMachineCode;

/* Borrows `profile`, which must have the tally of TD_LOCATIONS_SHAPE. A binary with no build-id is
 * read only if `is_fresh`: loading has then just checked it against the recording. */
TdMachineCode *td_machine_code_open(TdProfile *profile, const TdSymbolOptions *options,
                                    bool is_fresh, bool raw, GError **error);
void td_machine_code_free(TdMachineCode *code);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdMachineCode, td_machine_code_free)

/* The label of the row of kind `by` that holds one of a shift's body's instructions. Code that
 * cannot be read has its function's. */
uint32_t td_machine_code_row(const TdMachineCode *code, TdDimension by, const TdShift *shift,
                             uint32_t instruction);

/* Adds the rows of TD_BY_INSTRUCTION to the profile. */
void td_machine_code_add_instructions(const TdMachineCode *code);
