#include "render/document/comparison_measures.h"

#include "render/common/nodes.h"
#include "render/common/parallel_words.h"

enum {
    MOST_VALUES_IN_PAPER = 30 /* with the times and a caption, they fill most of a column */
};

static void add_measure(GArray *measures, TdMeasureKind kind, size_t quantity) {
    TdComparedMeasure measure = {kind, quantity};
    g_array_append_val(measures, measure);
}

/* Those of --nodes, in its order. A core type may lack some. */
static GArray *named_values(const TdComparedSection *section) {
    const TdComparedCore *core = section->core;
    GArray *measures = g_array_new(false, false, sizeof(TdComparedMeasure));
    for (char **id = section->document->options->nodes; id && *id; id++) {
        int index = td_find_quantity(core->quantities, core->n_quantities, *id);
        if (index >= 0)
            add_measure(measures, TD_MEASURE_VALUE, (size_t)index);
    }
    return measures;
}

static bool is_headline(const TdQuantity *quantity) {
    return td_is_top_node(quantity) || g_str_equal(quantity->id, "ipc");
}

GArray *td_choose_run_measures(const TdComparedSection *section) {
    GArray *measures = named_values(section);
    for (size_t i = 0; !section->document->options->nodes && i < section->core->n_quantities; i++)
        if (is_headline(&section->core->quantities[i]))
            add_measure(measures, TD_MEASURE_VALUE, i);
    return measures;
}

static bool leads_to_a_flag(const TdComparedCore *core, const TdComparedRow *row, size_t node) {
    for (size_t run = 0; run < core->n_runs; run++)
        for (size_t i = node; row->cells[run].row && i < core->n_nodes; i++)
            if (row->cells[run].changes[i].value.flagged &&
                td_lies_under(core->quantities, (int)i, (int)node))
                return true;
    return false;
}

/* The top-down method reads a deep node only on the way to one that is flagged. */
static void keep_what_matters(GArray *measures, const TdComparedCore *core,
                              const TdComparedRow *row) {
    for (guint i = measures->len; i-- > 0;) {
        size_t index = g_array_index(measures, TdComparedMeasure, i).quantity;
        const TdQuantity *quantity = &core->quantities[index];
        if (!is_headline(quantity) && !quantity->whole_run_only &&
            !(index < core->n_nodes && (quantity->level <= 2 || leads_to_a_flag(core, row, index))))
            g_array_remove_index(measures, i);
    }
}

bool td_elapsed_is_a_measure(const TdComparedSection *section) {
    const TdComparedCore *core = section->core;
    return section->document->purpose == TD_FOR_PAPER && !td_has_many_runs(section) &&
           core->alike && td_any_speedup(core->runs, core->n_runs) &&
           !td_any_parallel(core->runs, core->n_runs);
}

GArray *td_choose_measures(const TdComparedSection *section, const TdComparedRow *row,
                           const char **left_out) {
    const TdComparedCore *core = section->core;
    const TdRenderOptions *options = section->document->options;
    bool brief = td_has_many_runs(section) && options->level == 0;
    bool whole = row == core->whole, paper = section->document->purpose == TD_FOR_PAPER;
    GArray *measures = named_values(section);
    for (size_t i = 0; !options->nodes && i < core->n_quantities; i++) {
        const TdQuantity *quantity = &core->quantities[i];
        if (quantity->whole_run_only && !whole)
            continue;
        if (brief && core->n_nodes > 0
                ? td_is_top_node(quantity)
                : quantity->parent < 0 || td_level_shows(quantity, options, whole ? G_MAXINT : 2))
            add_measure(measures, TD_MEASURE_VALUE, i);
    }
    guint all = measures->len;
    if (paper && !options->nodes && core->n_nodes > 0 && all > MOST_VALUES_IN_PAPER)
        keep_what_matters(measures, core, row);
    *left_out = measures->len < all ? "Below level 2, nodes show only where they lead to one past "
                                      "its threshold."
                                    : NULL;

    if (!td_has_only_whole_run_metric(section->first->info))
        add_measure(measures, TD_MEASURE_WEIGHT, 0);
    brief |= options->nodes != NULL;
    for (size_t i = 0; !brief && !paper && i < core->n_nodes; i++)
        if (td_is_top_node(&core->quantities[i]))
            add_measure(measures, TD_MEASURE_NODE_WEIGHT, i);
    if (whole && td_elapsed_is_a_measure(section)) {
        add_measure(measures, TD_MEASURE_ELAPSED, 0);
        add_measure(measures, TD_MEASURE_SPEEDUP, 0);
    }
    if (!brief && section->first->total.samples > 0)
        add_measure(measures, TD_MEASURE_SAMPLES, 0);
    return measures;
}
