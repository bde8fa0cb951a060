/* A table for people to read, before any format has been chosen. It is built a column at a time. */
#pragma once

#include "render/common/palette.h"
#include "render/common/wording.h"

typedef enum {
    TD_COLUMN_NAMES, /* shortened to fit */
    TD_COLUMN_WORDS, /* wrapped to fit */
    TD_COLUMN_NUMBERS,
    TD_COLUMN_BARS,
} TdColumnKind;

/* Where width is short, columns are left out from the last of these upwards. */
typedef enum {
    TD_NEED_ALWAYS, /* never left out: it moves to a further panel */
    TD_NEED_HIGH,   /* stays even if names must be very short */
    TD_NEED_MEDIUM,
    TD_NEED_LOW,
} TdNeed;

typedef struct {
    TdSwatch swatch;
    double percent;
} TdBarPart;

typedef enum {
    TD_TONE_PLAIN,
    TD_TONE_STRONG,
    TD_TONE_FAINT,
} TdTone;

typedef struct {
    char *text; /* never NULL */
    /* A shorter text for a narrow column, or NULL. Of a name: the name without its binary. */
    char *brief;
    TdMarks marks;
    TdTone tone;
    TdSwatch swatch; /* of the node that it is about, if any */
    int indent;
    bool prose;       /* words in a column of names, such as "Whole program" */
    GArray *segments; /* of TdBarPart, or NULL */
} TdCell;

typedef struct {
    TdColumnKind kind;
    TdNeed need;
    TdCell heading;
    bool joined; /* stays in the panel of the column before it */
    TdCell *cells;
} TdColumn;

typedef struct {
    char *title;
    char *units;   /* what the numbers are, or NULL */
    char *note;    /* a sentence to stand under it, or NULL */
    char *caption; /* what a paper should add to those two, or NULL */

    /* Code. Its cells are fitted and padded already, to be run together in a monospaced font. */
    bool preformatted;
    size_t n_rows;
    bool *rule_above;   /* for each row */
    GPtrArray *columns; /* of TdColumn; the first names the rows, and every panel repeats it */
    const TdColumn *binaries; /* where this column shows, names take their brief form; or NULL */
    TdMarks extra_marks;      /* that stand inside a cell's text */
} TdTable;

/* All text is copied, through td_printable(). */
TdTable *td_table_new(const char *title, const char *units, size_t n_rows);
void td_table_free(TdTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdTable, td_table_free)

/* Its cells start empty. */
TdColumn *td_table_add(TdTable *table, TdColumnKind kind, TdNeed need, const char *heading);
/* Takes away the columns in which every cell is empty. */
void td_table_drop_empty(TdTable *table);
/* A narrower copy of its rows and columns, in which each joined column stands on lines of its own
 * under the column before it. NULL if no column is joined. */
TdTable *td_table_fold(const TdTable *table);
/* "Title (units)". The caller frees it. */
char *td_table_full_title(const TdTable *table);
/* Every mark that the table uses, for its legend. */
TdMarks td_table_marks(const TdTable *table);

/* A row of a preformatted table, or for TD_HEADINGS its headings. The caller frees it. */
#define TD_HEADINGS SIZE_MAX
char *td_table_line(const TdTable *table, size_t row);

const char *td_cell_text(const TdCell *cell, bool brief);
/* `text` may be NULL. */
TdCell *td_cell_set(TdCell *cell, const char *text);
void td_cell_add_segment(TdCell *cell, TdSwatch swatch, double percent);

/* Unless it is NULL, or there already. */
void td_table_add_note(TdTable *table, const char *sentence);
