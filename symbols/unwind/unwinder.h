/* Walks sampled user stacks of x86-64 and arm64, whatever machine this is. */
#pragma once

#include "symbols/symbols.h"

typedef struct TdUnwinder TdUnwinder;

/* `arch` is the recording's, and may be NULL. */
TdUnwinder *td_unwinder_new(const char *arch);
void td_unwinder_free(TdUnwinder *unwinder);

/* As td_symbols_unwind and td_symbols_leaf_caller. */
size_t td_unwinder_walk(TdUnwinder *unwinder, TdAddressSpace *space, const TdUserState *state,
                        uint64_t *addresses, size_t limit);
uint64_t td_unwinder_leaf_caller(TdUnwinder *unwinder, TdAddressSpace *space, uint64_t ip,
                                 const TdUserState *state);
