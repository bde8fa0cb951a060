/* Finds perf stat's default tables among other text, and hands their counts on. A table runs from
 * its title to its elapsed time, but people often paste only a part. */
#pragma once

#include "reader/stat/stat_table.h"

typedef struct TdStatColumns TdStatColumns;

/* `line` points at the number of the current line. An error about an earlier one sets it. */
TdStatColumns *td_stat_columns_new(TdStatTable *table, uint64_t *line);
void td_stat_columns_free(TdStatColumns *columns);

/* A title holds a command, and so may look like anything. */
bool td_is_stat_title(const char *line);

/* Whether a table has begun and not ended. */
bool td_stat_columns_within(const TdStatColumns *columns);

/* Takes any line that is not a count in another form. */
bool td_stat_columns_read(TdStatColumns *columns, const char *line, GError **error);

/* Ends the current table, if there is one. */
bool td_stat_columns_close(TdStatColumns *columns, GError **error);

/* For a text with no other counts: takes the rows that had neither a title nor an elapsed time. */
bool td_stat_columns_take_strays(TdStatColumns *columns, GError **error);
