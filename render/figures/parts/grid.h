/* A table whose first column holds names. */
#pragma once

#include "render/figures/parts/paint.h"

typedef struct {
    const char *text; /* or NULL */
    bool strong;
    bool muted;
    bool tinted; /* `paint` lies faintly behind the text */
    bool keyed;  /* a swatch of `paint` stands before the text */
    TdPaint paint;
} TdCell;

typedef struct TdGrid TdGrid;

/* Strings must outlast the grid. */
TdGrid *td_grid_new(const char *name_heading, size_t n_rows);
void td_grid_free(TdGrid *grid);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdGrid, td_grid_free)

void td_grid_name(TdGrid *grid, size_t row, const char *name, TdMarks marks, int indent);

/* Gives the column's cells, to fill in. Columns get room by rising `spareness`, and equals get it
 * together or are left out together. Those with 0 always show, in a further table if need be. */
TdCell *td_grid_column(TdGrid *grid, const char *heading, TdAlign align, int spareness);

void td_draw_grid(TdSheet *sheet, TdGrid *grid);

/* A quantity's value, set off and marked if it is flagged in a sound row. */
TdCell td_value_cell(TdSheet *sheet, const TdQuantity *quantities, size_t index, TdValue value,
                     TdMarks marks);

/* A quantity's title, with its unit where that is not the unit of the first node. */
const char *td_quantity_heading(TdSheet *sheet, const TdQuantity *quantities, size_t index);
