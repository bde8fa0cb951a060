/* Joins samples to their deferred call chains. Since Linux 6.19 a sample may end its chain with a
 * cookie, and the user part follows when the thread leaves the kernel. Later records wait behind
 * such a sample, because counter values must keep their order. */
#pragma once

#include "reader/bytes/cursor.h"
#include "reader/format.h"
#include "reader/record.h"

typedef struct TdDeferred TdDeferred;

TdDeferred *td_deferred_new(bool swap);
void td_deferred_free(TdDeferred *deferred);

static inline bool td_awaits_callchain(const TdRecord *record) {
    const TdSample *sample = &record->sample;
    return record->type == TD_RECORD_SAMPLE && sample->n_callchain >= 2 &&
           sample->callchain[sample->n_callchain - 2] == TD_CONTEXT_USER_DEFERRED;
}

/* Copies a record, of which `decoded` is the decoding, to the end of the queue. */
void td_deferred_hold(TdDeferred *deferred, const uint8_t *bytes, const TdRecord *decoded);

/* Takes note of a CALLCHAIN_DEFERRED record. */
void td_deferred_supply(TdDeferred *deferred, int32_t tid, TdCursor body);

/* The first record in the queue, which holds until the next call. NULL if there is none, or if it
 * must wait and `at_end` is false. */
const uint8_t *td_deferred_release(TdDeferred *deferred, bool at_end);

/* Completes the decoding of the record last released. A chain that never came leaves the kernel's
 * part alone. */
void td_deferred_join(TdDeferred *deferred, TdRecord *record);

bool td_deferred_is_empty(const TdDeferred *deferred);
