/* Fits a table into a width: which columns show, how wide, and in how many panels. */
#pragma once

#include "render/common/names.h"
#include "render/document/table.h"

/* Widths are in cells, each as wide as a digit. */
typedef struct {
    int width;
    int gap; /* between columns */
    TdMeasure *measure_words;
    TdMeasure *measure_names;
    bool bars;
    int swatch_width; /* before words that are about a node; 0 for no swatches */
} TdMedium;

enum {
    TD_INDENT_WIDTH = 2
};

typedef struct {
    const TdColumn *column;
    int width;       /* without the marks that hang after numbers */
    int hang;        /* room for those */
    int gap;         /* before the next column */
    GStrv heading;   /* its lines */
    GPtrArray *rows; /* for each row, a GStrv of lines */
} TdPlacedColumn;

typedef struct {
    const TdTable *table; /* whose rows and columns the panels hold: the caller's, or `folded` */
    TdTable *folded;
    GPtrArray *panels; /* each a GArray of TdPlacedColumn */
} TdLayout;

/* Borrows `table`. One that is too wide is first folded, and then split into panels. */
TdLayout td_lay_out_table(const TdTable *table, const TdMedium *medium);
void td_layout_deinit(TdLayout *layout);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TdLayout, td_layout_deinit)

/* In lines. */
int td_heading_height(const GArray *panel);
int td_row_height(const GArray *panel, size_t row);

/* "No room for Samples, IPC", or NULL if every column with a heading shows. The caller frees it. */
char *td_layout_left_out(const TdLayout *layout);
