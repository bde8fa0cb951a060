/* Which rows an output shows, in what order, and under what names. */
#pragma once

#include "render/common/nodes.h"

/* Whether there are rows to show beside the whole. */
bool td_has_rows(const TdReport *report, const TdCore *core);

/* Single instructions, and data, have counts alone. */
static inline bool td_rows_have_ratios(const TdReport *report) {
    return report->by != TD_BY_INSTRUCTION && report->by != TD_BY_DATA;
}

static inline bool td_rows_have_nodes(const TdReport *report, const TdCore *core) {
    return core->info->n_nodes > 0 && td_rows_have_ratios(report);
}

/* --top, else `default_top`, and no more than `n_rows`. */
size_t td_row_limit(size_t n_rows, const TdRenderOptions *options, size_t default_top);

/* The ranks (size_t) of the rows to show: --top of them, else `default_top` (SIZE_MAX for all), by
 * time or by the slots lost to --sort. They suit td_core_row() and td_core_rest(). */
GArray *td_select_rows(const TdCore *core, const TdRenderOptions *options, size_t default_top);

/* The same for a comparison, as indices (size_t) into its rows. --sort takes the run that loses
 * most. */
GArray *td_select_compared_rows(const TdComparedCore *core, const TdRenderOptions *options,
                                size_t default_top);

/* The rows' names. Equal names, and every [unknown], have their binary or unit added in square
 * brackets. The caller frees the result. */
GStrv td_row_titles(const TdRow *const *rows, size_t n_rows);
/* The same for the rows that td_select_rows() and td_select_compared_rows() chose. */
GStrv td_chosen_titles(const TdCore *core, const GArray *ranks);
GStrv td_compared_titles(const TdComparedCore *core, const GArray *chosen);

/* The same for the function of a frame. Only code with no name has its binary added. */
char *td_function_title(const TdCore *core, uint32_t function);

/* Whether a whole report holds the time slices: with --chart timeline, and for counting input,
 * which has no other rows. */
bool td_shows_timeline(const TdReport *report, const TdCore *core, const TdRenderOptions *options);

/* Whether `typed` is its title, or its name as td_names_function() takes that. */
bool td_names_compared_row(const TdComparedRow *row, const char *typed);
/* The hottest row that `typed` names, or NULL. */
const TdRow *td_find_row(const TdCore *core, const char *typed);
const TdComparedRow *td_find_compared_row(const TdComparedCore *core, const char *typed);
/* Says that `typed` names no row, and suggests the nearest of `core`. Gives false. */
bool td_fail_to_find(const TdCore *core, const char *typed, GError **error);

/* Whether people are shown an event's counts under this core. */
bool td_core_lists_event(const TdReport *report, const TdCore *core, size_t event);

/* The frame after `frame`, when each is followed by its descendants. TD_NONE after the last. */
uint32_t td_next_frame(const TdFrame *frames, uint32_t frame);
