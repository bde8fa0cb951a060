/* The tables of a saved profile. Each has a name, and so has each of its columns. A reader asks for
 * columns by name: it passes over those that it does not know, and reads 0 for any that the file
 * lacks. docs/formats.md gives the bytes. */
#pragma once

#include "profile/store/texts.h"

typedef enum {
    TD_STORED_NUMBER,
    TD_STORED_STEP, /* a number that is stored as its difference from the row before */
    TD_STORED_TEXT, /* the number of one of the file's texts, stored likewise; 0 for none */
    TD_N_STORED_TYPES,
} TdStoredType;

typedef struct {
    const char *name;
    TdStoredType type;
    uint32_t width; /* values in each row, such as one for each event */
} TdStoredColumn;

/* A row is the values of each column in turn. Both kinds borrow `columns`. */
typedef struct TdTableWriter TdTableWriter;
typedef struct TdTableReader TdTableReader;

TdTableWriter *td_table_writer_new(const TdStoredColumn *columns, size_t n_columns);
void td_table_put(TdTableWriter *writer, const uint64_t *row);
/* Appends the table to the section, and frees the writer. */
void td_table_finish(TdTableWriter *writer, const char *name, TdTexts *texts, GString *section);

/* Faults go to `section`. A table that is not there has no rows. */
TdTableReader *td_table_reader_new(TdFields *section, const TdTexts *texts, const char *name,
                                   const TdStoredColumn *columns, size_t n_columns);
void td_table_reader_free(TdTableReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdTableReader, td_table_reader_free)

size_t td_table_n_rows(const TdTableReader *reader);
/* The next row, or NULL after the last and after a fault. */
const uint64_t *td_table_next(TdTableReader *reader);
