#include "render/common/rows.h"

#include "base/error.h"

#include <math.h>
#include <string.h>

#define UNKNOWN "[unknown]"

enum {
    MOST_SUGGESTED_ROWS = 500
};

typedef struct {
    size_t index;
    double cost;
} Candidate;

static int by_falling_cost(const void *left, const void *right) {
    const Candidate *a = left, *b = right;
    if (a->cost != b->cost)
        return a->cost > b->cost ? -1 : 1;
    return a->index < b->index ? -1 : 1;
}

static double cost_of(double weight, double percent) {
    return isnan(percent) ? 0 : weight * percent / 100;
}

bool td_has_rows(const TdReport *report, const TdCore *core) {
    return core->n_rows > 0 && report->by != TD_BY_TOTAL;
}

size_t td_row_limit(size_t n_rows, const TdRenderOptions *options, size_t default_top) {
    return MIN(n_rows, options->top > 0 ? (size_t)options->top : default_top);
}

/* The first `limit` of `candidates`, or of all rows in their own order if there are none. */
static GArray *take(GArray *candidates, size_t limit) {
    GArray *chosen = g_array_sized_new(false, false, sizeof(size_t), (guint)limit);
    for (size_t i = 0; i < limit; i++) {
        size_t index = candidates->len ? g_array_index(candidates, Candidate, i).index : i;
        g_array_append_val(chosen, index);
    }
    return chosen;
}

GArray *td_select_rows(const TdCore *core, const TdRenderOptions *options, size_t default_top) {
    size_t limit = td_row_limit(core->n_rows, options, default_top);
    int node = td_find_quantity(core->info->quantities, core->info->n_quantities, options->sort);
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(Candidate));
    /* No row loses more than its whole time, so the long tail need not be estimated. */
    for (size_t end = limit; node >= 0 && limit > 0; end = MIN(2 * end, core->n_rows)) {
        for (size_t rank = candidates->len; rank < end; rank++) {
            const TdRow *row = td_core_row(core, rank);
            Candidate candidate = {rank, cost_of((double)row->weight, row->values[node].value)};
            g_array_append_val(candidates, candidate);
        }
        g_array_sort(candidates, by_falling_cost);
        double least = g_array_index(candidates, Candidate, limit - 1).cost;
        if (end == core->n_rows ||
            ((size_t)node < core->info->n_nodes && (double)td_core_row(core, end)->weight <= least))
            break;
    }
    return take(candidates, limit);
}

GArray *td_select_compared_rows(const TdComparedCore *core, const TdRenderOptions *options,
                                size_t default_top) {
    int node = td_find_quantity(core->quantities, core->n_quantities, options->sort);
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(Candidate));
    for (size_t i = 0; node >= 0 && i < core->n_rows; i++) {
        Candidate candidate = {i, 0};
        for (size_t run = 0; run < core->n_runs; run++) {
            const TdComparedCell *cell = &core->rows[i].cells[run];
            if (cell->row)
                candidate.cost =
                    fmax(candidate.cost, cost_of(cell->weight, cell->changes[node].value.value));
        }
        g_array_append_val(candidates, candidate);
    }
    g_array_sort(candidates, by_falling_cost);
    return take(candidates, td_row_limit(core->n_rows, options, default_top));
}

static char *placed_title(const TdRow *row) {
    const char *place = row->unit ? row->unit : row->dso;
    if (!place || g_str_equal(place, row->name))
        return g_strdup(row->name);
    return g_strdup_printf(*place == '[' ? "%s %s" : "%s [%s]", row->name, place);
}

GStrv td_row_titles(const TdRow *const *rows, size_t n_rows) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) repeated = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_add(repeated, UNKNOWN);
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

GStrv td_compared_titles(const TdComparedCore *core, const GArray *chosen) {
    g_autofree const TdRow **rows = g_new0(const TdRow *, chosen->len + 1);
    for (guint i = 0; i < chosen->len; i++)
        for (const TdComparedCell *cell = core->rows[g_array_index(chosen, size_t, i)].cells;
             !rows[i]; cell++)
            rows[i] = cell->row;
    return td_row_titles(rows, chosen->len);
}

char *td_function_title(const TdCore *core, uint32_t function) {
    const char *name = td_core_function_name(core, function);
    return g_str_equal(name, UNKNOWN) ? placed_title(td_core_function(core, function))
                                      : g_strdup(name);
}

bool td_shows_timeline(const TdReport *report, const TdCore *core, const TdRenderOptions *options) {
    return (options->chart == TD_CHART_TIMELINE || report->samples == 0) &&
           td_core_n_lanes(core) > 0;
}

bool td_names_function(const char *name, const char *typed) {
    size_t length = strlen(typed);
    return strncmp(name, typed, length) == 0 && (name[length] == '\0' || name[length] == '(');
}

const TdRow *td_find_row(const TdCore *core, const char *typed) {
    for (size_t rank = 0; rank < core->n_rows; rank++)
        if (td_names_function(td_core_row(core, rank)->name, typed))
            return td_core_row(core, rank);
    return NULL;
}

const TdComparedRow *td_find_compared_row(const TdComparedCore *core, const char *typed) {
    for (const TdComparedRow *row = core->rows; row < core->rows + core->n_rows; row++)
        if (td_names_function(row->name, typed))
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

const TdCore *td_first_core(const TdComparedCore *core) {
    const TdCore **first = core->cores;
    while (!*first)
        first++;
    return *first;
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
