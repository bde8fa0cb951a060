/* A view, which is one core type of one run, and the JSON that its rows and frames share. */
#pragma once

#include "render/common/json_writer.h"
#include "render/options.h"

typedef struct {
    TdJson *json;
    const TdRenderOptions *options;
    const char *label;
    const TdReport *report;
    const TdCore *core;
    const TdComparedCore *compared; /* NULL unless the page is a comparison */
    size_t run;
    size_t group;   /* the number of its core type */
    size_t n_views; /* on the page, which share its size */
} TdView;

/* Whether it has changes against a first run. */
static inline bool td_view_has_changes(const TdView *view) {
    return view->compared && view->run > 0 && view->compared->cores[0];
}

static inline size_t td_view_repeats(const TdView *view) {
    return view->compared ? view->compared->runs[view->run].repeats : 1;
}

/* `changes` is NULL, or has an entry for each of the compared quantities. */
void td_write_figures(const TdView *view, const TdRow *row, const TdChange *changes);
void td_write_share(TdJson *json, const TdRow *row);
/* Those of the events that the view lists, in one repeat. */
void td_write_counts(const TdView *view, const TdRow *row);
/* The members of a Paint. */
void td_write_paint(TdJson *json, TdColour colour);

/* `size` after the sign of `change`, with a true minus. A size that reads as zero gets none. */
TdNumber td_with_sign(double change, TdNumber size);
