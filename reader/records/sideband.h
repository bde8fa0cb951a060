/* Decodes the records that are not samples: mappings, tasks, gaps and names. */
#pragma once

#include "reader/metadata/layout.h"
#include "reader/record.h"
#include "reader/records/counters.h"

typedef enum {
    TD_DECODED,
    TD_DECODED_NOTHING, /* the record is unknown, or of no use */
    TD_DECODED_FAULT,
} TdDecoded;

/* Fills all of `record`, which points into `bytes`. */
TdDecoded td_decode_sideband(const TdLayouts *layouts, TdCounters *counters, const uint8_t *bytes,
                             TdRecord *record, GError **error);

/* The same for an entry of the table of build ids, whose header has no type. False if it is not
 * whole. */
bool td_decode_build_id(const uint8_t *bytes, bool swap, bool has_pid, TdRecord *record);

/* Entries gained a pid in Linux 2.6.35. Only the place of the kernel's name shows it. */
bool td_build_ids_have_pids(TdCursor table);

/* Clears `record`, and sets what the header and the trailer of a kernel record give. */
void td_decode_trailer(const TdLayouts *layouts, const uint8_t *bytes, TdRecord *record);
