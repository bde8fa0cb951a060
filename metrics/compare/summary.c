/* One plain sentence on what changed. It mentions significant changes alone. */
#include "base/clock.h"
#include "metrics/compare/steps.h"

#include <math.h>

/* "23% fewer cycles than x1", "2.4 times as many cycles as x1" */
static void append_time(GString *text, const TdComparedCore *core, size_t run) {
    const TdComparedCell *cells = core->total.cells;
    const char *unit = core->cores[run]->info->weight_name, *first = core->runs[0].label;
    bool counted = !td_is_clock(unit);
    unit = counted ? unit : "CPU time";
    double ratio = cells[run].weight / cells[0].weight;
    if (!isfinite(ratio) || isnan(cells[run].delta_weight))
        g_string_append_printf(text, "cannot be compared with %s in time", first);
    else if (!cells[run].weight_significant)
        g_string_append_printf(text, "does not differ significantly from %s in %s", first, unit);
    else if (ratio >= 2)
        g_string_append_printf(text, "takes %.1f times as %s %s as %s", ratio,
                               counted ? "many" : "much", unit, first);
    else
        g_string_append_printf(text, "takes %.0f%% %s %s than %s", 100 * fabs(ratio - 1),
                               ratio > 1 ? "more" : (counted ? "fewer" : "less"), unit, first);
}

/* The quantities that a sentence may name: level 1 or, where there are no nodes, the metrics. */
static bool is_headline(const TdComparedCore *core, size_t quantity) {
    return core->n_nodes == 0 ||
           (quantity < core->n_nodes && core->quantities[quantity].parent < 0);
}

/* The quantity that moved furthest in `direction` (1 or -1), or -1. Metrics have different units,
 * so of those it is the first. */
static int largest_move(const TdComparedCore *core, const TdComparedCell *cell, int direction) {
    int largest = -1;
    for (size_t i = 0; i < core->n_quantities; i++) {
        double move = cell->changes[i].delta * direction;
        if (is_headline(core, i) && cell->changes[i].significant && move > 0 &&
            (largest < 0 || (core->n_nodes > 0 && move > cell->changes[largest].delta * direction)))
            largest = (int)i;
    }
    return largest;
}

/* "backend bound falls from 61.0% to 50.1% and retiring rises from 20.0% to 31.2%", or NULL. */
static char *describe_moves(const TdComparedCore *core, const TdComparedRow *row, size_t run) {
    GString *text = g_string_new(NULL);
    for (int direction = -1; direction <= 1; direction += 2) {
        int index = largest_move(core, &row->cells[run], direction);
        if (index < 0)
            continue;
        const char *title = core->quantities[index].title;
        bool node = (size_t)index < core->n_nodes;
        bool acronym = title[0] && !g_ascii_islower(title[1]);
        g_string_append_printf(text, "%s%c%s %s from %.*f%s to %.*f%s", text->len ? " and " : "",
                               acronym ? title[0] : g_ascii_tolower(title[0]), title + !!title[0],
                               direction < 0 ? "falls" : "rises", node ? 1 : 2,
                               row->cells[0].changes[index].value.value, node ? "%" : "",
                               node ? 1 : 2, row->cells[run].changes[index].value.value,
                               node ? "%" : "");
    }
    return g_string_free(text, text->len == 0);
}

/* The row whose time moved furthest in the direction of the whole's, or NULL. */
static const TdComparedRow *main_cause(const TdComparedCore *core, size_t run) {
    double direction = copysign(1, core->total.cells[run].delta_weight);
    const TdComparedRow *cause = NULL;
    double largest = 0;
    for (size_t i = 0; i < core->n_rows; i++) {
        const TdComparedCell *cell = &core->rows[i].cells[run];
        if (cell->weight_significant && cell->delta_weight * direction > largest) {
            largest = cell->delta_weight * direction;
            cause = &core->rows[i];
        }
    }
    return cause;
}

static void append_moves(GString *text, const TdComparedCore *core, size_t run) {
    g_autofree char *whole = describe_moves(core, &core->total, run);
    if (whole) {
        g_string_append_printf(text, "; %s", whole);
        return;
    }
    for (size_t i = 0; i < core->n_rows; i++) {
        g_autofree char *moves = describe_moves(core, &core->rows[i], run);
        if (moves) {
            g_string_append_printf(text, "; in %s, %s", core->rows[i].name, moves);
            return;
        }
    }
    if (core->n_nodes > 0)
        g_string_append(text, "; no top-level category changes significantly");
}

char *td_summarise_changes(const TdComparedCore *core, size_t run) {
    const TdRun *runs = core->runs;
    if (!core->cores[0] || !core->cores[run])
        return g_strdup_printf("%s has no such core.", runs[core->cores[0] ? run : 0].label);
    if (!core->cores[0]->total.trusted || !core->cores[run]->total.trusted)
        return g_strdup_printf("The counts are too uncertain to tell %s from %s.", runs[run].label,
                               runs[0].label);
    GString *text = g_string_new(runs[run].label);
    g_string_append_c(text, ' ');
    append_time(text, core, run);
    /* A row that includes its callees would always name main. */
    bool explains = core->total.cells[run].weight_significant && !runs[0].report->children;
    const TdComparedRow *cause = explains ? main_cause(core, run) : NULL;
    if (cause)
        g_string_append_printf(text, ", with the largest change in %s", cause->name);
    append_moves(text, core, run);
    g_string_append_c(text, '.');
    return g_string_free(text, FALSE);
}
