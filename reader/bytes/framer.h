/* Cuts a data section into whole records, in file order. It unpacks compressed records and steps
 * over the payloads that trail some others. */
#pragma once

#include "reader/bytes/block.h"
#include "reader/bytes/cursor.h"
#include "reader/bytes/input.h"

#define TD_UNKNOWN_END UINT64_MAX

/* Where the records of one file are. */
typedef struct {
    TdInput *input;
    char *name; /* within a directory recording, else NULL */
    uint64_t start;
    uint64_t end;    /* TD_UNKNOWN_END: the input's */
    bool unfinished; /* perf was killed, so anything may follow the last record */
    bool one_ring;   /* a data.N file: in time order, and without round markers */
} TdRecordSpan;

/* A record, whose header's size is at least that of a header. */
typedef struct {
    const uint8_t *bytes;
    TdReadBlock *block;    /* holds the bytes until the next frame, or longer with a reference */
    uint64_t offset;       /* in the file; if unpacked, that of the compressed record */
    uint64_t payload_size; /* of what trails it in the file */
    bool unpacked;
} TdRawRecord;

typedef struct TdFramer TdFramer;

TdFramer *td_framer_new(const TdRecordSpan *section, bool swap, TdReadBlockPool *pool);
void td_framer_free(TdFramer *framer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdFramer, td_framer_free)

/* False at the end, with `error` set if the end is a fault. */
bool td_framer_next(TdFramer *framer, TdRawRecord *frame, GError **error);

/* The bytes that follow the last frame in its block, for a caller that can pass over common records
 * faster. It must then say how many whole ones, and of what size in all, it took from their start.
 */
TdCursor td_framer_rest(const TdFramer *framer, const TdRawRecord *frame);
void td_framer_pass(TdFramer *framer, const TdRawRecord *frame, size_t n_records, size_t size);

/* Whether the records ended early. */
bool td_framer_truncated(const TdFramer *framer);

/* Puts a place in `section` before the message of `error`. */
void td_prefix_place(GError **error, const TdRecordSpan *section, uint64_t offset);
