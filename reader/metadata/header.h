/* The container: the file's header, its table of events and its table of features. */
#pragma once

#include "reader/bytes/framer.h"
#include "reader/metadata/metadata.h"

#define TD_MAGIC_SIZE 8

/* Whether the first bytes of a file, of which there may be too few, are those of perf.data. */
bool td_is_perf_magic(const void *bytes, size_t size);

/* Reads the header of `section->input`, whose magic must be perf's, and sets where the section's
 * records are. A pipe-mode header holds only the byte order: the rest comes as records. */
bool td_read_header(TdRecordSpan *section, TdMetadata *metadata, GError **error);

/* `size` bytes at `offset`, for one of the header's tables. NULL without an error if the input
 * ends before they do. */
GBytes *td_read_table(TdInput *input, uint64_t offset, uint64_t size, GError **error);
