/* Names and unwinding rules from an ELF binary and the debug files that go with it. */
#pragma once

#include "symbols/resolver.h"

/* These find the files, and say in the status if they could not. `options` must outlive them. */
TdResolver *td_image_of_binary(const TdSymbolOptions *options, const TdWanted *wanted);
TdResolver *td_image_of_vdso(const TdSymbolOptions *options, const TdWanted *wanted);

/* Takes `file`, and is asked about the file's own addresses instead of offsets. */
TdResolver *td_image_by_address(const TdSymbolOptions *options, const TdWanted *wanted,
                                TdElfFile *file);
