/* What the rows and the frames of a view share. */
#pragma once

#include "render/common/json_writer.h"
#include "render/options.h"

typedef struct {
    TdJson *json;
    const TdRenderOptions *options;
    const char *label;
    const TdReport *report;
    const TdCore *core;
    const TdComparedCore *compared; /* NULL unless the view shows changes against a first run */
    size_t run;
} TdView;

/* `changes` is NULL, or has an entry for each of the compared quantities. */
void td_write_figures(const TdView *view, const TdRow *row, const TdChange *changes);
void td_write_share(TdJson *json, const TdRow *row);

/* `size` after the sign of `change`, with a true minus sign. A size that reads as zero gets none.
 */
TdNumber td_with_sign(double change, TdNumber size);
