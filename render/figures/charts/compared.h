/* What several charts need to know of a comparison. */
#pragma once

#include "metrics/compare/summary.h"
#include "render/figures/parts/sheet.h"

/* The node called `id`, or if that is NULL the stall that changed most in `row`; -1 if none. */
int td_compared_node(const TdComparedCore *core, const TdComparedRow *row, const char *id);

/* A value for each node, lasting as long as the sheet. */
const TdValue *td_compared_values(TdSheet *sheet, const TdComparedCore *core,
                                  const TdComparedCell *cell);

/* "-10.9", marked if it is not significant; "" where there is no change to give. */
const char *td_change_text(TdSheet *sheet, const TdQuantity *quantity, const TdChange *change);
