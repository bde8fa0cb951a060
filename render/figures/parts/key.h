/* The key to a chart's colours and patterns. */
#pragma once

#include "render/figures/parts/paint.h"

typedef struct {
    const char *group; /* neighbours that share one are listed under it; or NULL */
    const char *label;
    TdPaint paint;
} TdKeyEntry;

/* A list of TdKeyEntry. */
GArray *td_key_new(void);
void td_key_add(GArray *key, const char *group, const char *label, TdPaint paint);

/* Adds each node for which `used` is true, under its ancestor at level 1. */
void td_key_add_nodes(GArray *key, TdSheet *sheet, const TdQuantity *nodes, size_t n_nodes,
                      const bool *used);

/* Adds what the marks of doubtful rows, and their pale paints, mean. */
void td_key_add_doubts(GArray *key, TdSheet *sheet, TdMarks marks);

void td_key_ungroup(GArray *key);
void td_draw_key(TdSheet *sheet, const GArray *key);
