/* The tables of one core type of a comparison. A few runs stand across the top with the measures
 * down the side. Many would not fit that way, so their tables are turned over. */
#pragma once

#include "render/document/document.h"

typedef struct {
    TdDocument *document;
    const TdComparedCore *core;
    const TdCore *first; /* of the first run that has this core type */
    GStrv labels;        /* from td_short_labels() */
} TdComparedSection;

/* The runs' labels, short enough for headings. The caller frees them. */
GStrv td_short_labels(const TdRun *runs, size_t n_runs);

bool td_has_many_runs(const TdComparedSection *section);

/* A line with a bar and a verdict for each run. */
void td_add_run_table(const TdComparedSection *section);
/* Every measure of one row in every run, with its changes. */
void td_add_change_table(const TdComparedSection *section, const TdComparedRow *row,
                         const char *title);
/* The time of the hottest rows in every run. */
void td_add_time_table(const TdComparedSection *section);
/* A change table for each of the hottest rows that runs share, or that --function names. */
void td_add_row_change_tables(const TdComparedSection *section);
