/* Columns and cells that tables of functions, runs, ranks and time slices have in common. */
#pragma once

#include "render/common/nodes.h"
#include "render/document/document.h"

/* A table whose lines are rows of one core. */
typedef struct {
    TdTable *table;
    const TdCore *core;
    const TdRow *const *rows; /* one for each line */
} TdRowTable;

/* The first column, with each row's marks. */
TdColumn *td_add_names(const TdRowTable *rows, const char *heading, char *const *titles);
void td_add_share(const TdRowTable *rows);
/* The part of each row that is not waiting, if the core waits. */
void td_add_useful_share(const TdRowTable *rows);
void td_add_samples(const TdRowTable *rows);
void td_add_quantity(const TdRowTable *rows, size_t quantity, TdNeed need);
/* A stacked bar and a column for each node of level 1. */
void td_add_breakdown(const TdRowTable *rows);
void td_add_verdicts(const TdRowTable *rows);

/* Its title, marked if it is an estimate, and with its unit unless that is the first node's. */
void td_set_title(TdTable *table, TdCell *cell, const TdQuantity *quantities, size_t index);
/* A number column for a quantity, with no values yet. */
TdColumn *td_add_quantity_column(TdTable *table, const TdQuantity *quantities, size_t index,
                                 TdNeed need);
/* Faint unless `quality` is ok. */
void td_set_value(TdCell *cell, const TdQuantity *quantities, size_t index, const TdValue *value,
                  TdQuality quality);
/* Does nothing unless the node is a part of the whole, at level 1. */
void td_add_to_bar(TdCell *cell, const TdQuantity *nodes, size_t index, double percent);
void td_set_verdict(TdCell *cell, const TdCore *core, const TdRow *row);

/* "Hottest functions", or with --sort "The functions that lose most to Memory bound". The caller
 * frees it. */
char *td_ranking_title(TdDimension by, const TdQuantity *nodes, size_t n_nodes,
                       const TdRenderOptions *options);
/* The first node's unit, which a table states once: "% of pipeline slots". NULL with no nodes. */
const char *td_usual_unit_words(const TdQuantity *quantities, size_t n_nodes);

/* "±1.2" */
void td_set_margin(TdCell *cell, double margin, TdUnit unit);
