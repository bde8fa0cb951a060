/* What a figure says about itself: its title, where its numbers came from, and what limits them. */
#pragma once

#include "render/figures/parts/sheet.h"

typedef struct {
    const TdRun *runs; /* a report is one run with no label */
    size_t n_runs;
    const GPtrArray *notices; /* beside those of the runs, or NULL */
} TdOrigin;

/* Whether a timer is all that was recorded. The header then has the run's only figure, and no model
 * or method to name. */
bool td_has_only_timer(const TdReport *report);

/* A page gets its title, `subtitle` (which may be NULL), facts and notices. A chart gets a title
 * only from --title. Both say if counts are simulated. */
void td_draw_header(TdSheet *sheet, const TdOrigin *origin, const char *subtitle);

/* With --bare, begins the caption with what the figure is. */
void td_note_subject(TdSheet *sheet, const TdOrigin *origin, bool any_nodes);

/* A chart has the facts and the codes of the notices as footnotes instead. So has any caption. */
void td_note_origin(TdSheet *sheet, const TdOrigin *origin);

/* Opens the part of a figure that is about one core type of several. */
void td_draw_core_title(TdSheet *sheet, const TdCore *core, bool with_samples);
