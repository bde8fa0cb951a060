#include "render/document/parallel_tables.h"

#include "render/common/parallel_words.h"
#include "render/common/rows.h"
#include "render/document/columns.h"

#include <math.h>

enum {
    DEFAULT_BALANCES = 5,
    DEFAULT_SLEEPS = 8,
    ROWS_SEARCHED = 50, /* for useful ones */
};

bool td_shows_parallel(const TdReport *report) {
    bool waits = false;
    for (size_t i = 0; i < report->n_cores; i++)
        waits |= td_core_waits(&report->cores[i]);
    return td_is_parallel(&report->parallel) ||
           (waits && !isnan(report->parallel.activities[TD_USEFUL]));
}

void td_add_activity_table(TdDocument *document, const TdReport *report) {
    const double *parts = report->parallel.activities;
    TdActivity shown[TD_N_ACTIVITIES];
    size_t n_shown = 0;
    for (TdActivity activity = 0; activity < TD_N_ACTIVITIES; activity++)
        if (activity == TD_USEFUL || parts[activity] >= 0.05)
            shown[n_shown++] = activity;
    if (!td_shows_parallel(report) || n_shown < 2)
        return;
    TdTable *table = td_document_add_table(document, "Work and waiting", "% of CPU time", n_shown);
    TdColumn *titles = td_table_add(table, TD_COLUMN_WORDS, TD_NEED_ALWAYS, "Activity");
    TdColumn *values = td_table_add(table, TD_COLUMN_NUMBERS, TD_NEED_ALWAYS, "Time %");
    TdColumn *bars = td_table_add(table, TD_COLUMN_BARS, TD_NEED_MEDIUM, NULL);
    for (size_t i = 0; i < n_shown; i++) {
        td_cell_set(&titles->cells[i], td_time_parts[shown[i]].title);
        td_cell_set(&values->cells[i], td_fixed(parts[shown[i]], 1).text);
        td_cell_add_segment(&bars->cells[i], td_node_swatch(td_time_parts, shown[i]),
                            parts[shown[i]]);
    }
    if (parts[TD_IN_MPI] >= 0.05 && report->parallel.processes == 1)
        td_table_add_note(table, "MPI's start-up counts as waiting, even in one process.");
}

static void add_efficiencies(TdTable *table, const char *heading, TdEfficiency efficiency) {
    TdColumn *column = td_table_add(table, TD_COLUMN_NUMBERS, TD_NEED_ALWAYS, heading);
    td_cell_set(&column->cells[0], td_fixed(efficiency.parallel, 1).text);
    td_cell_set(&column->cells[1], td_fixed(efficiency.load_balance, 1).text);
    td_cell_set(&column->cells[2], td_fixed(efficiency.communication, 1).text);
}

/* Rounded outwards, so that a sampled value never looks exact. */
static void set_bounds(TdCell *cell, const TdParallel *parallel, double efficiency) {
    double low, high;
    td_efficiency_bounds(parallel, efficiency, &low, &high);
    g_autofree char *text = g_strconcat(td_fixed(floor(10 * low) / 10, 1).text, " to ",
                                        td_fixed(ceil(10 * high) / 10, 1).text, NULL);
    td_cell_set(cell, text)->tone = TD_TONE_FAINT;
}

void td_add_efficiency_table(TdDocument *document, const TdReport *report) {
    static const char *const lines[][2] = {
        {"Parallel efficiency", "mean useful time over elapsed time"},
        {"Load balance", "mean over greatest useful time"},
        {"Communication efficiency", "greatest useful time over elapsed time"},
    };
    const TdParallel *parallel = &report->parallel;
    if (!td_is_parallel(parallel))
        return;
    g_autofree char *workers = td_workers_text(parallel);
    g_autofree char *title = g_strconcat("Efficiency of ", workers, NULL);
    g_autofree char *units =
        g_strdup_printf("%%; %s elapsed, %s CPUs busy", td_duration(parallel->elapsed).text,
                        td_fixed(parallel->busy_cpus, 2).text);
    if (isnan(parallel->whole.parallel)) {
        td_document_add(document, TD_BLOCK_HEADING, "%s", title);
        td_document_add(document, TD_BLOCK_ITEM, "%s", td_caveat_text(parallel));
        return;
    }
    TdTable *table = td_document_add_table(document, title, units, G_N_ELEMENTS(lines));
    TdColumn *titles = td_table_add(table, TD_COLUMN_WORDS, TD_NEED_ALWAYS, "Measure");
    add_efficiencies(table, "Value", parallel->whole);
    TdColumn *bounds = td_table_add(table, TD_COLUMN_NUMBERS, TD_NEED_HIGH, "95% interval");
    const double values[] = {parallel->whole.parallel, parallel->whole.load_balance,
                             parallel->whole.communication};
    add_efficiencies(table, "MPI", parallel->mpi);
    add_efficiencies(table, "Threads", parallel->thread);
    TdColumn *meanings = td_table_add(table, TD_COLUMN_WORDS, TD_NEED_LOW, "Definition");
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        td_cell_set(&titles->cells[i], lines[i][0])->indent = i > 0;
        set_bounds(&bounds->cells[i], parallel, values[i]);
        td_cell_set(&meanings->cells[i], lines[i][1])->tone = TD_TONE_FAINT;
    }
    td_table_add_note(table, td_caveat_text(parallel));
    td_table_add_note(table, td_off_cpu_text(parallel));
}

void td_add_balance_table(const TdCoreSection *section) {
    const TdCore *core = section->core;
    size_t limit = td_row_limit(core->n_rows, section->document->options, DEFAULT_BALANCES);
    const TdParallel *parallel = &section->report->parallel;
    if (!td_is_parallel(parallel))
        return;
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (size_t rank = 0; rank < MIN(core->n_rows, limit + ROWS_SEARCHED) && rows->len < limit;
         rank++) {
        const TdRow *row = td_core_row(core, rank);
        if (row->balance && row->activity == TD_USEFUL &&
            (row->share >= 1 || section->document->options->top))
            g_ptr_array_add(rows, (void *)row);
    }
    if (rows->len == 0)
        return;
    const TdRow *const *chosen = (const TdRow *const *)rows->pdata;
    g_auto(GStrv) titles = td_row_titles(chosen, rows->len);
    TdTable *table = td_document_add_table(
        section->document,
        parallel->processes == parallel->workers ? "Time per process" : "Time per thread",
        section->report->children ? "with callees" : NULL, rows->len);
    TdColumn *names =
        td_table_add(table, TD_COLUMN_NAMES, TD_NEED_ALWAYS, td_row_heading(section->report->by));
    TdColumn *least = td_table_add(table, TD_COLUMN_NUMBERS, TD_NEED_ALWAYS, "Least");
    TdColumn *mean = td_table_add(table, TD_COLUMN_NUMBERS, TD_NEED_ALWAYS, "Mean");
    TdColumn *most = td_table_add(table, TD_COLUMN_NUMBERS, TD_NEED_ALWAYS, "Most");
    TdColumn *ratios = td_table_add(table, TD_COLUMN_NUMBERS, TD_NEED_HIGH, "Balance %");
    for (size_t i = 0; i < rows->len; i++) {
        const TdRowBalance *balance = chosen[i]->balance;
        td_cell_set(&names->cells[i], titles[i]);
        td_cell_set(&least->cells[i], td_duration(balance->min).text);
        td_cell_set(&mean->cells[i], td_duration(balance->mean).text);
        td_cell_set(&most->cells[i], td_duration(balance->max).text);
        td_cell_set(&ratios->cells[i], td_fixed(100 * balance->mean / balance->max, 0).text);
    }
}

void td_add_sleep_table(TdDocument *document, const TdReport *report) {
    size_t n_shown = td_row_limit(report->sleeps->len, document->options, DEFAULT_SLEEPS);
    if (n_shown == 0)
        return;
    TdTable *table =
        td_document_add_table(document, "Where threads slept", "summed over threads", n_shown);
    TdColumn *places = td_table_add(table, TD_COLUMN_WORDS, TD_NEED_ALWAYS, "Function ← callers");
    TdColumn *times = td_table_add(table, TD_COLUMN_NUMBERS, TD_NEED_ALWAYS, "Asleep");
    TdColumn *shares = td_table_add(table, TD_COLUMN_NUMBERS, TD_NEED_HIGH, "Share %");
    TdColumn *counts = td_table_add(table, TD_COLUMN_NUMBERS, TD_NEED_LOW, "Times");
    TdColumn *waits = td_table_add(table, TD_COLUMN_WORDS, TD_NEED_LOW, "Waiting in");
    for (size_t i = 0; i < n_shown; i++) {
        const TdSleep *sleep = &g_array_index(report->sleeps, TdSleep, i);
        g_autofree char *place = td_sleep_place(sleep);
        td_cell_set(&places->cells[i], place);
        td_cell_set(&times->cells[i], td_duration(sleep->seconds).text);
        td_cell_set(&shares->cells[i], td_fixed(sleep->share, 1).text);
        td_cell_set(&counts->cells[i], td_grouped(sleep->count).text);
        td_cell_set(&waits->cells[i], td_wait_title(sleep->activity));
    }
}

static TdTable *begin_run_table(TdDocument *document, const TdComparison *comparison,
                                const char *title, const char *units) {
    TdTable *table = td_document_add_table(document, title, units, comparison->n_runs);
    TdColumn *names = td_table_add(table, TD_COLUMN_NAMES, TD_NEED_ALWAYS, "Run");
    for (size_t run = 0; run < comparison->n_runs; run++)
        td_cell_set(&names->cells[run], comparison->runs[run].label);
    return table;
}

/* The caveat of any run holds for the table. */
static char *worst_caveat(const TdComparison *comparison) {
    const TdParallel *worst = &comparison->runs->report->parallel;
    for (const TdRun *run = comparison->runs; run < comparison->runs + comparison->n_runs; run++)
        if (run->report->parallel.caveat > worst->caveat)
            worst = &run->report->parallel;
    return g_strdup(td_caveat_text(worst));
}

void td_add_elapsed_table(TdDocument *document, const TdComparison *comparison) {
    if (!td_any_speedup(comparison->runs, comparison->n_runs))
        return;
    bool any_parallel = td_any_parallel(comparison->runs, comparison->n_runs);
    g_auto(GStrv) labels = td_short_labels(comparison->runs, comparison->n_runs);
    g_autofree char *units =
        g_strconcat("against ", labels[0], any_parallel ? "; efficiencies in %" : "", NULL);
    TdTable *table = begin_run_table(document, comparison,
                                     comparison->scales ? "Scaling" : "Elapsed time", units);
    enum {
        WORKERS,
        ELAPSED,
        SPEEDUP,
        BUSY,
        EFFICIENCY,
        BALANCE,
        COMMUNICATION,
        COMPUTATION,
        N_COLUMNS
    };
    static const char *const headings[N_COLUMNS][2] = {{"Workers"},
                                                       {"Elapsed"},
                                                       {"Speed-up"},
                                                       {"Busy CPUs", "CPUs"},
                                                       {"Efficiency", "Eff."},
                                                       {"Load balance", "Bal."},
                                                       {"Communication", "Comm."},
                                                       {"Computation scaling", "Comp."}};
    TdColumn *columns[N_COLUMNS];
    for (size_t i = 0; i < N_COLUMNS; i++) {
        columns[i] = td_table_add(table, TD_COLUMN_NUMBERS,
                                  i == BUSY          ? TD_NEED_MEDIUM
                                  : i == COMPUTATION ? TD_NEED_HIGH
                                                     : TD_NEED_ALWAYS,
                                  headings[i][0]);
        columns[i]->heading.brief = g_strdup(headings[i][1]);
    }
    for (size_t run = 0; run < comparison->n_runs; run++) {
        const TdParallel *own = &comparison->runs[run].report->parallel;
        const TdScaling *scaling = &comparison->runs[run].scaling;
        const TdNumber cells[N_COLUMNS] = {
            [WORKERS] = any_parallel && own->workers ? td_grouped(own->workers) : (TdNumber){""},
            [ELAPSED] = td_duration(own->elapsed),
            [SPEEDUP] = td_fixed(scaling->speedup, 2),
            [BUSY] = td_fixed(own->busy_cpus, 2),
            [EFFICIENCY] = td_fixed(comparison->scales ? scaling->efficiency : NAN, 0),
            [BALANCE] = td_fixed(any_parallel ? own->whole.load_balance : NAN, 0),
            [COMMUNICATION] = td_fixed(any_parallel ? own->whole.communication : NAN, 0),
            [COMPUTATION] = td_fixed(comparison->scales ? scaling->computation : NAN, 0),
        };
        for (size_t i = 0; i < N_COLUMNS; i++)
            td_cell_set(&columns[i]->cells[run], cells[i].text);
        if (run > 0 && !isnan(scaling->speedup) && !scaling->significant)
            columns[SPEEDUP]->cells[run].marks = 1U << TD_MARK_INSIGNIFICANT;
    }
    table->note = any_parallel ? worst_caveat(comparison) : NULL;
    for (size_t run = 0; any_parallel && run < comparison->n_runs; run++)
        td_table_add_note(table, td_off_cpu_text(&comparison->runs[run].report->parallel));
}

void td_add_scaling_table(TdDocument *document, const TdComparison *comparison) {
    if (!comparison->scales)
        return;
    TdTable *table = begin_run_table(document, comparison, "Where the workers' time went",
                                     "% of workers times elapsed time");
    TdColumn *bars = td_table_add(table, TD_COLUMN_BARS, TD_NEED_MEDIUM, NULL);
    for (size_t part = 0; part < TD_N_SCALING_PARTS; part++) {
        const char *wait = part < TD_N_ACTIVITIES ? td_wait_title(part) : "";
        TdColumn *column =
            td_table_add(table, TD_COLUMN_NUMBERS, TD_NEED_ALWAYS, td_time_parts[part].title);
        column->heading.swatch = td_node_swatch(td_time_parts, part);
        column->heading.brief = *wait ? g_strdup(wait) : NULL;
        bool shows = !*wait;
        for (size_t run = 0; run < comparison->n_runs; run++)
            shows |= comparison->runs[run].scaling.parts[part] >= 0.05;
        for (size_t run = 0; shows && run < comparison->n_runs; run++) {
            double value = comparison->runs[run].scaling.parts[part];
            td_cell_set(&column->cells[run], td_fixed(value, 1).text);
            td_cell_add_segment(&bars->cells[run], column->heading.swatch, value);
        }
    }
}
