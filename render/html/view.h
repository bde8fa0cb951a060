/* The data behind the page's table and flame graph: one view for each core type of each run.
 * page/data.js gives its form. */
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

void td_write_view(const TdView *view);

/* The members that rows and frames share. `changes` is NULL, or has an entry for each of the
 * compared quantities. */
void td_write_figures(const TdView *view, const TdRow *row, const TdChange *changes);

/* frames.c: the members frames, frameFigures and functions. `rows` holds the TdRow
 * pointers of the view's table. */
void td_write_frames(const TdView *view, const GPtrArray *rows);

/* sources.c: the member `sources`, which holds the hot lines of the first few of `rows`. */
void td_write_sources(const TdView *view, const GPtrArray *rows);
