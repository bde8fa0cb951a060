/* Merges a scanner's runs into one stream in time order. Records of equal time keep the file's
 * order, and one that comes later than its round allows is handed out at once. */
#pragma once

#include "reader/records/scanner.h"

typedef struct TdSorter TdSorter;

/* The arguments must outlive it. */
TdSorter *td_sorter_new(const TdRecordSpan *sections, size_t n_sections, const TdLayouts *layouts,
                        TdReadBlockPool *pool);
void td_sorter_free(TdSorter *sorter);

/* A whole record, which holds until the next call. NULL at the end, with `error` set if the end is
 * a fault. */
const uint8_t *td_sorter_next(TdSorter *sorter, GError **error);

/* Puts the place of the last record before the message of `error`. */
void td_sorter_prefix_place(const TdSorter *sorter, GError **error);

uint64_t td_sorter_progress(const TdSorter *sorter);
bool td_sorter_truncated(const TdSorter *sorter);
