/* What a saved profile calls the words of a tally's cells. */
#pragma once

#include "profile/store/table.h"
#include "profile/tally/sums.h"

enum {
    TD_KEY_COLUMN,
    TD_BLOCK_COLUMN, /* among the estimates alone */
    TD_MOST_SUM_COLUMNS = 16,
};

typedef struct {
    TdStoredColumn columns[TD_MOST_SUM_COLUMNS];
    size_t n_columns;
    size_t width;     /* of a row */
    size_t n_leading; /* values that say whose the row is */
    size_t plain_end; /* the plain sums follow those, up to here */
    uint32_t *words;  /* for each value after the leading ones: its place in a cell */
} TdSumColumns;

TdSumColumns td_plain_columns(const TdTally *tally);
TdSumColumns td_estimate_columns(const TdTally *tally);

void td_sum_columns_deinit(TdSumColumns *columns);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TdSumColumns, td_sum_columns_deinit)
