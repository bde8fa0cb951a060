/* Tables with a line for each function, or for whatever else a row is. */
#include "metrics/row_names.h"
#include "render/common/names.h"
#include "render/common/numbers.h"
#include "render/common/parallel_words.h"
#include "render/common/rows.h"
#include "render/document/columns.h"
#include "render/document/report_tables.h"

#include <math.h>

enum {
    BINARY_WIDTH = 24
};

typedef struct {
    const TdCoreSection *section;
    GPtrArray *rows; /* the chosen ones, then the rest, the useful work and the whole */
    GStrv titles;
    size_t n_chosen;
} Hotspots;

static void hotspots_deinit(Hotspots *hotspots) {
    g_ptr_array_unref(hotspots->rows);
    g_strfreev(hotspots->titles);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Hotspots, hotspots_deinit)

static Hotspots choose(const TdCoreSection *section) {
    const TdCore *core = section->core;
    TdPurpose purpose = section->document->purpose;
    size_t default_top = purpose == TD_FOR_PAPER ? 10 : purpose == TD_FOR_FIGURE ? 15 : 20;
    g_autoptr(GArray) ranks = td_select_rows(core, section->document->options, default_top);
    /* The only row is then the whole, which comes last anyway. */
    if (section->report->by == TD_BY_TOTAL)
        g_array_set_size(ranks, 0);
    GPtrArray *rows = g_ptr_array_new();
    for (guint i = 0; i < ranks->len; i++)
        g_ptr_array_add(rows, (void *)td_core_row(core, g_array_index(ranks, size_t, i)));
    GStrv titles = g_renew(char *, td_chosen_titles(core, ranks), rows->len + 4);

    const TdRow *rest = td_core_rest(core, (size_t *)ranks->data, ranks->len);
    if (rest) {
        titles[rows->len] = g_strconcat(td_grouped(core->n_rows - ranks->len).text, " more", NULL);
        g_ptr_array_add(rows, (void *)rest);
    }
    if (td_core_waits(core) && section->report->by != TD_BY_ACTIVITY) {
        titles[rows->len] = g_strdup(TD_USEFUL_WORK);
        g_ptr_array_add(rows, (void *)core->useful);
    }
    titles[rows->len] = g_strdup(TD_WHOLE_PROGRAM);
    g_ptr_array_add(rows, (void *)&core->total);
    titles[rows->len] = NULL;
    return (Hotspots){section, rows, titles, ranks->len};
}

static TdRowTable begin_table(const Hotspots *hotspots, const char *title, const char *units) {
    const TdCoreSection *section = hotspots->section;
    TdTable *table = td_document_add_table(section->document, title, units, hotspots->rows->len);
    table->rule_above[hotspots->n_chosen] = true;
    TdRowTable rows = {table, section->core, (const TdRow **)hotspots->rows->pdata};
    TdColumn *names = td_add_names(&rows, td_row_heading(section->report->by), hotspots->titles);
    for (size_t i = hotspots->n_chosen; i < table->n_rows; i++)
        names->cells[i].prose = true;
    return rows;
}

/* A column of binaries, if they differ. Where it finds room, names need not repeat their binary. */
static void add_binaries(const TdRowTable *rows, const Hotspots *hotspots) {
    g_autofree const char **binaries = g_new0(const char *, hotspots->n_chosen + 1);
    bool differ = false;
    for (size_t i = 0; i < hotspots->n_chosen; i++) {
        binaries[i] = rows->rows[i]->dso ? rows->rows[i]->dso : "";
        differ |= !g_str_equal(binaries[i], binaries[0]);
    }
    if (!differ || hotspots->section->report->by == TD_BY_DSO)
        return;
    bool whole = hotspots->section->document->purpose == TD_FOR_MARKDOWN;
    g_auto(GStrv) shortened = td_shorten_names(
        binaries, &(TdRoom){whole ? INFINITY : BINARY_WIDTH, td_measure_cells, NULL});
    TdColumn *names = rows->table->columns->pdata[0];
    TdColumn *column = td_table_add(rows->table, TD_COLUMN_NAMES, TD_NEED_LOW, "Binary");
    rows->table->binaries = column;
    for (size_t i = 0; i < hotspots->n_chosen; i++) {
        td_cell_set(&column->cells[i], shortened[i])->tone = TD_TONE_FAINT;
        if (!rows->rows[i]->unit)
            names->cells[i].brief = g_strdup(rows->rows[i]->name);
    }
}

static void add_code_columns(const TdRowTable *rows, const Hotspots *hotspots) {
    TdDimension by = hotspots->section->report->by;
    if (by == TD_BY_LOOP) {
        TdColumn *depths = td_table_add(rows->table, TD_COLUMN_NUMBERS, TD_NEED_LOW, "Depth");
        for (size_t i = 0; i < hotspots->n_chosen; i++) {
            const TdLabel *label = rows->rows[i]->label;
            if (label->depth)
                td_cell_set(&depths->cells[i], td_whole(label->depth).text);
            else if (g_str_has_suffix(rows->rows[i]->name, TD_REST_MARK))
                td_table_add_note(rows->table, "[rest] is a function's code outside its loops.");
        }
    } else if (by == TD_BY_INSTRUCTION) {
        TdColumn *texts = td_table_add(rows->table, TD_COLUMN_WORDS, TD_NEED_ALWAYS, "Instruction");
        TdColumn *lines = td_table_add(rows->table, TD_COLUMN_WORDS, TD_NEED_HIGH, "Line");
        for (size_t i = 0; i < hotspots->n_chosen; i++) {
            td_cell_set(&texts->cells[i], rows->rows[i]->label->text);
            td_cell_set(&lines->cells[i], rows->rows[i]->place);
        }
    }
}

static void add_margins(const TdRowTable *rows) {
    const TdBindingInfo *info = rows->core->info;
    TdColumn *column = td_table_add(rows->table, TD_COLUMN_NUMBERS, TD_NEED_LOW, "95% margin");
    for (size_t i = 0; i < rows->table->n_rows; i++) {
        double widest = NAN;
        for (size_t node = 0; node < info->n_nodes; node++)
            if (td_is_top_node(&info->quantities[node]))
                widest = fmax(widest, td_margin(&rows->rows[i]->values[node]));
        td_set_margin(&column->cells[i], widest, TD_UNIT_SLOTS);
    }
}

static void add_top_down(const TdRowTable *rows, const TdRenderOptions *options) {
    const TdBindingInfo *info = rows->core->info;
    int sorted = td_find_quantity(info->quantities, info->n_nodes, options->sort);
    int ipc = td_core_quantity(rows->core, "ipc");
    td_add_breakdown(rows);
    if (sorted >= 0 && !td_is_top_node(&info->quantities[sorted]))
        td_add_quantity(rows, (size_t)sorted, TD_NEED_ALWAYS);
    add_margins(rows);
    if (ipc >= 0)
        td_add_quantity(rows, (size_t)ipc, TD_NEED_LOW);
    td_add_verdicts(rows);
}

/* With `weighing`, the events that measure time, which the share repeats; else the others. */
static void add_counts(const TdRowTable *rows, const TdCoreSection *section, bool weighing,
                       TdNeed need) {
    for (size_t event = 0; event < section->report->n_events; event++) {
        if (!td_core_lists_event(section->report, section->core, event) ||
            section->core->info->weighs[event] != weighing)
            continue;
        const char *name = section->report->events[event].name;
        bool exact = section->document->purpose == TD_FOR_MARKDOWN && !td_counts_nanoseconds(name);
        TdColumn *column = td_table_add(rows->table, TD_COLUMN_NUMBERS, need, name);
        for (size_t i = 0; i < rows->table->n_rows; i++) {
            uint64_t count = rows->rows[i]->counts[event];
            td_cell_set(&column->cells[i],
                        (exact ? td_grouped(count) : td_amount((double)count, name, false)).text);
        }
    }
}

/* A terminal or a figure leaves out what does not fit, and a paper takes further panels. */
static void add_plain_profile(const TdRowTable *rows, const Hotspots *hotspots) {
    const TdBindingInfo *info = rows->core->info;
    TdPurpose purpose = hotspots->section->document->purpose;
    bool drops = purpose == TD_FOR_TERMINAL || purpose == TD_FOR_FIGURE;
    TdNeed need = drops ? TD_NEED_HIGH : TD_NEED_ALWAYS;
    TdColumn *bars = td_table_add(rows->table, TD_COLUMN_BARS, TD_NEED_HIGH, NULL);
    for (size_t i = 0; i < hotspots->n_chosen; i++)
        td_cell_add_segment(&bars->cells[i], td_node_swatch(td_time_parts, rows->rows[i]->activity),
                            100 * rows->rows[i]->share / td_core_row(rows->core, 0)->share);
    TdColumn *waits = td_table_add(rows->table, TD_COLUMN_WORDS, TD_NEED_HIGH, "Waiting in");
    for (size_t i = 0; td_core_waits(rows->core) && i < hotspots->n_chosen; i++) {
        td_cell_set(&waits->cells[i], td_wait_title(rows->rows[i]->activity));
        if (rows->rows[i]->activity != TD_USEFUL && purpose == TD_FOR_TERMINAL)
            td_table_add_note(rows->table,
                              "Code that OpenMP, MPI or a lock calls, such as the kernel's, "
                              "can count as waiting too.");
    }
    add_counts(rows, hotspots->section, true, drops ? TD_NEED_MEDIUM : need);
    for (size_t i = 0; i < info->n_quantities; i++)
        if (!info->quantities[i].whole_run_only && td_rows_have_ratios(hotspots->section->report))
            td_add_quantity(rows, i, need);
    add_counts(rows, hotspots->section, false, need);
}

static char *main_title(const TdCoreSection *section) {
    const TdBindingInfo *info = section->core->info;
    g_autofree char *ranking = td_ranking_title(section->report->by, info->quantities,
                                                info->n_nodes, section->document->options);
    /* In a figure, "Hottest ..." heads the bar chart already. */
    return g_strconcat(section->document->purpose == TD_FOR_FIGURE ? "Hotspots" : ranking,
                       section->report->children ? ", with their callees" : "", NULL);
}

static void add_main_table(const Hotspots *hotspots) {
    const TdCoreSection *section = hotspots->section;
    const TdBindingInfo *info = section->core->info;
    g_autofree char *title = main_title(section);
    g_autofree char *units =
        td_rows_have_nodes(section->report, section->core)
            ? g_strconcat("categories in ", td_usual_unit_words(info->quantities, info->n_nodes),
                          NULL)
            : g_strconcat("by ", td_weight_title(section->core), NULL);
    TdRowTable rows = begin_table(hotspots, title, units);
    add_code_columns(&rows, hotspots);
    add_binaries(&rows, hotspots);
    td_add_samples(&rows);
    td_add_share(&rows);
    TdDimension by = section->report->by;
    if (td_dimensions[by].source == TD_FROM_SAMPLE && by != TD_BY_ACTIVITY)
        td_add_useful_share(&rows);
    if (td_rows_have_nodes(section->report, section->core))
        add_top_down(&rows, section->document->options);
    else
        add_plain_profile(&rows, hotspots);
}

/* Level 0 holds the metrics: those of the set with this title, or of none. */
static void add_level_table(const Hotspots *hotspots, int level, const char *set_title) {
    const TdBindingInfo *info = hotspots->section->core->info;
    g_autofree char *title = level ? g_strdup_printf("Level %d", level)
                                   : g_strdup(set_title ? set_title : "Other measures");
    const char *units = level ? td_usual_unit_words(info->quantities, info->n_nodes) : NULL;
    TdRowTable rows = {.table = NULL};
    for (size_t i = 0; i < info->n_quantities; i++) {
        const TdQuantity *quantity = &info->quantities[i];
        if (quantity->level != level || td_is_top_node(quantity) || quantity->whole_run_only ||
            quantity->set_title != set_title || g_str_equal(quantity->id, "ipc"))
            continue;
        if (!rows.table)
            rows = begin_table(hotspots, title, units);
        td_add_quantity(&rows, i, TD_NEED_ALWAYS);
    }
}

void td_add_mix_table(const TdCoreSection *section) {
    if (!section->report->has_mix)
        return;
    g_auto(Hotspots) hotspots = choose(section);
    TdRowTable rows =
        begin_table(&hotspots, "Instruction mix",
                    "% of each row's time; Packed, % of its floating-point arithmetic");
    bool any_unknown = rows.core->total.mix && rows.core->total.mix->unknown > 0;
    for (int kind = 0; kind < TD_INSTRUCTION_KINDS + any_unknown; kind++) {
        g_autofree char *heading =
            g_strdup(kind < TD_INSTRUCTION_KINDS ? td_instruction_kind_name(kind) : "unknown");
        *heading = g_ascii_toupper(*heading);
        TdColumn *column = td_table_add(rows.table, TD_COLUMN_NUMBERS, TD_NEED_ALWAYS, heading);
        for (size_t i = 0; i < rows.table->n_rows; i++) {
            const TdMix *mix = rows.rows[i]->mix;
            if (mix)
                td_cell_set(
                    &column->cells[i],
                    td_fixed(kind < TD_INSTRUCTION_KINDS ? mix->kinds[kind] : mix->unknown, 1)
                        .text);
        }
    }
    TdColumn *shares = td_table_add(rows.table, TD_COLUMN_NUMBERS, TD_NEED_ALWAYS, "Packed");
    TdColumn *widths = td_table_add(rows.table, TD_COLUMN_NUMBERS, TD_NEED_ALWAYS, "Bits");
    for (size_t i = 0; i < rows.table->n_rows; i++) {
        const TdMix *mix = rows.rows[i]->mix;
        if (!mix)
            continue;
        td_cell_set(&shares->cells[i], td_fixed(mix->vector_share, 1).text);
        td_cell_set(&widths->cells[i],
                    mix->vector_bits == TD_VECTOR_SCALABLE ? "SVE" : td_vector_bits(mix).text);
    }
}

void td_add_hotspot_tables(const TdCoreSection *section) {
    const TdBindingInfo *info = section->core->info;
    g_auto(Hotspots) hotspots = choose(section);
    add_main_table(&hotspots);
    if (!td_rows_have_nodes(section->report, section->core))
        return;

    int default_level = section->document->purpose == TD_FOR_MARKDOWN ? 2 : 1, deepest = 0;
    for (size_t i = 0; i < info->n_nodes; i++)
        if (td_level_shows(&info->quantities[i], section->document->options, default_level))
            deepest = MAX(deepest, info->quantities[i].level);
    for (int level = 2; level <= deepest; level++)
        add_level_table(&hotspots, level, NULL);
    g_autoptr(GHashTable) sets = g_hash_table_new(NULL, NULL);
    for (size_t i = info->n_nodes; i < info->n_quantities; i++)
        if (info->quantities[i].set_title &&
            g_hash_table_add(sets, (char *)info->quantities[i].set_title))
            add_level_table(&hotspots, 0, info->quantities[i].set_title);
    if (td_shown_level(section->document->options, default_level) > 1)
        add_level_table(&hotspots, 0, NULL);
}
