/* Fits a table into a width: which columns show, how wide, and in how many panels. */
#pragma once

#include "render/common/names.h"
#include "render/tables/table.h"

/* Widths are in cells, each as wide as a digit. */
typedef struct {
    int width;
    int gap; /* between columns */
    TdMeasure *measure_words;
    TdMeasure *measure_names;
    bool bars;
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

/* An array of panels, each a GArray of TdPlacedColumn. It frees them. */
GPtrArray *td_lay_out_table(const TdTable *table, const TdMedium *medium);

/* `text` in lines that fit. A word that is too long is shortened. The caller frees them. */
GStrv td_wrap(const char *text, const TdRoom *room);

/* In lines. */
int td_heading_height(const GArray *panel);
int td_row_height(const GArray *panel, size_t row);

bool td_panels_hold(const GPtrArray *panels, const TdColumn *column);
