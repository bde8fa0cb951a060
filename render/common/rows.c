#include "render/common/rows.h"

#include "base/error.h"
#include "metrics/loss.h"
#include "metrics/row_names.h"

enum {
    MOST_SUGGESTED_ROWS = 500
};

bool td_has_rows(const TdReport *report, const TdCore *core) {
    return core->n_rows > 0 && report->by != TD_BY_TOTAL;
}

size_t td_row_limit(size_t n_rows, const TdRenderOptions *options, size_t default_top) {
    return MIN(n_rows, options->top > 0 ? (size_t)options->top : default_top);
}

/* Rows are in the order of their time already. */
static GArray *hottest(size_t limit) {
    GArray *indices = g_array_sized_new(false, false, sizeof(size_t), (guint)limit);
    for (size_t i = 0; i < limit; i++)
        g_array_append_val(indices, i);
    return indices;
}

GArray *td_select_rows(const TdCore *core, const TdRenderOptions *options, size_t default_top) {
    size_t limit = td_row_limit(core->n_rows, options, default_top);
    int node = td_find_quantity(core->info->quantities, core->info->n_nodes, options->sort);
    return node < 0 ? hottest(limit) : td_rows_by_loss(core, (size_t)node, limit);
}

GArray *td_select_compared_rows(const TdComparedCore *core, const TdRenderOptions *options,
                                size_t default_top) {
    size_t limit = td_row_limit(core->n_rows, options, default_top);
    int node = td_find_quantity(core->quantities, core->n_nodes, options->sort);
    return node < 0 ? hottest(limit) : td_compared_rows_by_loss(core, (size_t)node, limit);
}

static char *placed_title(const TdRow *row) {
    return td_placed_name(row->name, row->unit, row->dso);
}

GStrv td_row_titles(const TdRow *const *rows, size_t n_rows) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) repeated = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_add(repeated, TD_UNKNOWN_NAME);
    for (size_t i = 0; i < n_rows; i++)
        if (!g_hash_table_add(seen, (char *)rows[i]->name))
            g_hash_table_add(repeated, (char *)rows[i]->name);

    GStrv titles = g_new0(char *, n_rows + 1);
    for (size_t i = 0; i < n_rows; i++)
        titles[i] = g_hash_table_contains(repeated, rows[i]->name) ? placed_title(rows[i])
                                                                   : g_strdup(rows[i]->name);
    return titles;
}

GStrv td_chosen_titles(const TdCore *core, const GArray *ranks) {
    g_autofree const TdRow **rows = g_new0(const TdRow *, ranks->len + 1);
    for (guint i = 0; i < ranks->len; i++)
        rows[i] = td_core_row(core, g_array_index(ranks, size_t, i));
    return td_row_titles(rows, ranks->len);
}

/* Some run has every compared row. */
static const TdRow *first_row_of(const TdComparedRow *row) {
    const TdComparedCell *cell = row->cells;
    while (!cell->row)
        cell++;
    return cell->row;
}

GStrv td_compared_titles(const TdComparedCore *core, const GArray *chosen) {
    g_autofree const TdRow **rows = g_new0(const TdRow *, chosen->len + 1);
    for (guint i = 0; i < chosen->len; i++)
        rows[i] = first_row_of(&core->rows[g_array_index(chosen, size_t, i)]);
    return td_row_titles(rows, chosen->len);
}

char *td_function_title(const TdCore *core, uint32_t function) {
    const char *name = td_core_function_name(core, function);
    return g_str_equal(name, TD_UNKNOWN_NAME) ? placed_title(td_core_function(core, function))
                                              : g_strdup(name);
}

bool td_shows_timeline(const TdReport *report, const TdCore *core, const TdRenderOptions *options) {
    return (options->chart == TD_CHART_TIMELINE || report->samples == 0) &&
           td_core_n_lanes(core) > 0;
}

static bool names_row(const TdRow *row, const char *typed) {
    g_autofree char *placed = placed_title(row);
    return td_names_function(row->name, typed) || g_str_equal(placed, typed);
}

bool td_names_compared_row(const TdComparedRow *row, const char *typed) {
    return names_row(first_row_of(row), typed);
}

const TdRow *td_find_row(const TdCore *core, const char *typed) {
    for (size_t rank = 0; rank < core->n_rows; rank++)
        if (names_row(td_core_row(core, rank), typed))
            return td_core_row(core, rank);
    return NULL;
}

const TdComparedRow *td_find_compared_row(const TdComparedCore *core, const char *typed) {
    for (const TdComparedRow *row = core->rows; row < core->rows + core->n_rows; row++)
        if (td_names_compared_row(row, typed))
            return row;
    return NULL;
}

bool td_fail_to_find(const TdCore *core, const char *typed, GError **error) {
    const char *names[MOST_SUGGESTED_ROWS + 1] = {0};
    for (size_t rank = 0; rank < MIN(core->n_rows, MOST_SUGGESTED_ROWS); rank++)
        names[rank] = td_core_row(core, rank)->name;
    g_autofree char *suggestion = td_suggestion(typed, names);
    return td_fail(error, TD_ERROR_UNSUPPORTED, "no row is called %s%s", typed, suggestion);
}

bool td_core_lists_event(const TdReport *report, const TdCore *core, size_t event) {
    return report->events[event].shown && core->info->owns[event];
}

uint32_t td_next_frame(const TdFrame *frames, uint32_t frame) {
    uint32_t next = frames[frame].first_child;
    for (; next == TD_NONE && frame != 0; frame = frames[frame].parent)
        next = frames[frame].next_sibling;
    return next;
}
