/* Lines up the rows of the runs, and measures and tests their changes. */
#include "metrics/compare/statistics.h"
#include "metrics/compare/steps.h"

#include <math.h>
#include <string.h>

/* Smaller changes come from the state of the machine alone, and are never significant. */
static const double LEAST_POINTS = 1;
static const double LEAST_FRACTION = 0.02; /* of times, counts and ratios */

/* One core of one report, with its rows by key. */
typedef struct {
    const TdCore *core; /* NULL if the report has no such core */
    int *quantities;    /* its index for each compared quantity, or -1 */
    GHashTable *rows;
} View;

/* One run's views: of the whole run, and then of each repeat if it has several. */
typedef struct {
    View *views;
    size_t n_views;
    double repeats;
} RunViews;

/* Whole-program changes are few and are read first, so the rows' many tests do not dilute them. */
typedef struct {
    TdTests *values, *times;
} Family;

typedef struct {
    TdComparedCore *core;
    RunViews *runs;
} Context;

static View view_of(const TdComparedCore *compared, const TdCore *core, const TdMatcher *matcher,
                    size_t run) {
    View view = {core, g_new(int, compared->n_quantities + 1),
                 g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    for (size_t i = 0; i < compared->n_quantities; i++)
        view.quantities[i] = core ? td_core_quantity(core, compared->quantities[i].id) : -1;
    for (size_t rank = 0; core && rank < core->n_rows; rank++) {
        const TdRow *row = td_core_row(core, rank);
        if (row->label)
            g_hash_table_insert(view.rows, td_matcher_key(matcher, run, row->label), (void *)row);
    }
    return view;
}

static const TdCore *same_core(const TdReport *report, const TdCore *core) {
    for (size_t i = 0; core && i < report->n_cores; i++)
        if (g_strcmp0(report->cores[i].info->pmu, core->info->pmu) == 0)
            return &report->cores[i];
    return NULL;
}

static RunViews run_views_of(const TdComparedCore *core, const TdRepeats *repeats,
                             const TdMatcher *matcher, size_t run) {
    size_t n_views = 1 + repeats->reports->len;
    RunViews views = {g_new(View, n_views), n_views, (double)core->runs[run].repeats};
    views.views[0] = view_of(core, core->cores[run], matcher, run);
    for (size_t i = 1; i < n_views; i++)
        views.views[i] = view_of(core, same_core(repeats->reports->pdata[i - 1], core->cores[run]),
                                 matcher, run);
    return views;
}

static void run_views_clear(RunViews *run) {
    for (size_t i = 0; i < run->n_views; i++) {
        g_free(run->views[i].quantities);
        g_hash_table_unref(run->views[i].rows);
    }
    g_free(run->views);
}

/* A NULL key is the whole program's. */
static const TdRow *row_in(const View *view, const char *key) {
    if (!key)
        return view->core ? &view->core->total : NULL;
    return g_hash_table_lookup(view->rows, key);
}

/* Measuring */

static TdValue *value_in(const View *view, const TdRow *row, size_t quantity) {
    return row && view->quantities[quantity] >= 0 ? &row->values[view->quantities[quantity]] : NULL;
}

/* A figure of one row in one run. */
typedef struct {
    const RunViews *run;
    const TdRow **rows; /* for each view */
    TdMeasurement time; /* per repeat */
} Subject;

static double time_of(const TdRow *row) {
    return row ? (double)row->weight : 0;
}

/* Samples fall on a row as a binomial count, and the last period is cut short. */
static double time_variance(const TdRow *row) {
    if (!row || row->samples == 0)
        return 0;
    double period = time_of(row) / (double)row->samples;
    return period * period * (1 + (double)row->samples * fmax(0, 1 - row->share / 100));
}

static Subject subject_of(const RunViews *run, const char *key) {
    Subject subject = {.run = run, .rows = g_new(const TdRow *, run->n_views)};
    g_autofree double *times = g_new(double, run->n_views);
    for (size_t i = 0; i < run->n_views; i++) {
        subject.rows[i] = row_in(&run->views[i], key);
        times[i] = time_of(subject.rows[i]);
    }
    double variance = time_variance(subject.rows[0]) / (run->repeats * run->repeats);
    subject.time = td_measurement(times[0] / run->repeats, variance, times + 1, run->n_views - 1);
    return subject;
}

typedef struct {
    TdMeasurement value;
    TdMeasurement cycles; /* the node's part of the row's time */
} Figures;

static Figures figures_of(const Subject *subject, size_t quantity, double scale) {
    const RunViews *run = subject->run;
    g_autofree double *values = g_new(double, run->n_views), *cycles = g_new(double, run->n_views);
    for (size_t i = 0; i < run->n_views; i++) {
        const TdValue *value = value_in(&run->views[i], subject->rows[i], quantity);
        values[i] = value ? value->value : NAN;
        cycles[i] = values[i] / 100 * time_of(subject->rows[i]);
    }
    const TdValue *whole = value_in(run->views, subject->rows[0], quantity);
    double variance = whole ? td_interval_variance(whole->value, whole->low, whole->high) : 0;
    double part = values[0] / 100, time = subject->time.value;
    return (Figures){
        td_measurement(values[0] * scale, variance * scale * scale, values + 1, run->n_views - 1),
        td_measurement(part * time,
                       variance / 1e4 * time * time + part * part * subject->time.sampling,
                       cycles + 1, run->n_views - 1),
    };
}

/* Widens the interval in the run's own report too, and gives the value for one repeat. */
static TdValue widen(TdValue *value, const TdQuantity *quantity, const TdMeasurement *measurement,
                     double scale) {
    if (!value)
        return (TdValue){NAN, NAN, NAN, false};
    double margin = td_repeats_margin(measurement) / scale;
    if (margin > 0) {
        value->low = fmin(value->low, fmax(value->value - margin, 0));
        value->high =
            fmax(value->high, fmin(value->value + margin, quantity->level ? 100 : INFINITY));
    }
    return (TdValue){value->value * scale, value->low * scale, value->high * scale, value->flagged};
}

/* Testing */

static bool is_sound(const TdRow *row) {
    return row && row->trusted;
}

static void test(TdTests *tests, const TdMeasurement *before, const TdMeasurement *after,
                 double least, bool *significant) {
    double distance = fabs(after->value - before->value);
    if (isfinite(distance))
        td_tests_add(tests, td_difference_p_value(before, after),
                     distance > least ? significant : NULL);
}

static bool has_same_clock(const TdComparedCore *core, size_t run) {
    return core->cores[0] && core->cores[run] && td_weighs_alike(core->cores[0], core->cores[run]);
}

static void compare_times(const TdComparedCore *core, const Subject *subjects, Family *families,
                          TdComparedCell *cells) {
    for (size_t run = 0; run < core->n_runs; run++) {
        const TdMeasurement *before = &subjects[0].time, *after = &subjects[run].time;
        TdComparedCell *cell = &cells[run];
        cell->row = subjects[run].rows[0];
        cell->weight = after->value;
        cell->delta_weight = NAN;
        if (run == 0 || !has_same_clock(core, run))
            continue;
        cell->delta_weight = after->value - before->value;
        /* A function that was made much faster has few samples left, and has still changed. */
        if (is_sound(cell->delta_weight > 0 ? cell->row : cells[0].row))
            test(families[run].times, before, after, LEAST_FRACTION * before->value,
                 &cell->weight_significant);
    }
}

static void compare_quantity(const TdComparedCore *core, const Subject *subjects, size_t index,
                             Family *families, TdComparedCell *cells) {
    const TdQuantity *quantity = &core->quantities[index];
    bool in_points = quantity->unit != TD_UNIT_RATIO && quantity->unit != TD_UNIT_COUNT;
    Figures before = {0};
    for (size_t run = 0; run < core->n_runs; run++) {
        const Subject *subject = &subjects[run];
        double scale = quantity->unit == TD_UNIT_COUNT ? 1 / subject->run->repeats : 1;
        Figures after = figures_of(subject, index, scale);
        TdValue *value = value_in(subject->run->views, subject->rows[0], index);
        TdChange *change = &cells[run].changes[index];
        *change = (TdChange){widen(value, quantity, &after.value, scale), NAN, false, NAN, false};
        if (run == 0) {
            before = after;
            continue;
        }
        bool timed = index < core->n_nodes && has_same_clock(core, run);
        change->delta = after.value.value - before.value.value;
        change->delta_cycles = timed ? after.cycles.value - before.cycles.value : NAN;
        if (!is_sound(cells[0].row) || !is_sound(cells[run].row))
            continue;
        test(families[run].values, &before.value, &after.value,
             in_points ? LEAST_POINTS : LEAST_FRACTION * before.value.value, &change->significant);
        double least_cycles =
            fmax(LEAST_FRACTION * before.cycles.value, LEAST_POINTS / 100 * subjects[0].time.value);
        if (timed)
            test(families[run].times, &before.cycles, &after.cycles, least_cycles,
                 &change->cycles_significant);
    }
}

static TdComparedRow compare_row(const Context *context, const char *key, Family *families) {
    const TdComparedCore *core = context->core;
    TdComparedRow row = {.cells = g_new0(TdComparedCell, core->n_runs)};
    g_autofree Subject *subjects = g_new0(Subject, core->n_runs);
    for (size_t run = 0; run < core->n_runs; run++) {
        subjects[run] = subject_of(&context->runs[run], key);
        row.cells[run].changes = g_new(TdChange, core->n_quantities);
    }
    compare_times(core, subjects, families, row.cells);
    for (size_t i = 0; i < core->n_quantities; i++)
        compare_quantity(core, subjects, i, families, row.cells);
    for (size_t run = core->n_runs; run-- > 0;) {
        if (key && row.cells[run].row) {
            row.name = row.cells[run].row->name;
            row.dso = row.cells[run].row->dso;
        }
        g_free(subjects[run].rows);
    }
    return row;
}

static void compare_rows(const Context *context, const char *const *keys, size_t n_rows,
                         TdComparedRow *rows) {
    size_t n_runs = context->core->n_runs;
    g_autofree Family *families = g_new(Family, n_runs);
    for (size_t run = 0; run < n_runs; run++)
        families[run] = (Family){td_tests_new(), td_tests_new()};
    for (size_t i = 0; i < n_rows; i++)
        rows[i] = compare_row(context, keys[i], families);
    for (size_t run = 0; run < n_runs; run++) {
        td_tests_decide(families[run].values);
        td_tests_decide(families[run].times);
    }
}

/* Lining up */

static double largest_share(const Context *context, const char *key) {
    double share = 0;
    for (size_t run = 0; run < context->core->n_runs; run++) {
        const TdRow *row = row_in(context->runs[run].views, key);
        share = fmax(share, row ? row->share : 0);
    }
    return share;
}

static int by_falling_share(const void *left, const void *right, void *context) {
    const char *a = *(char *const *)left, *b = *(char *const *)right;
    double share_a = largest_share(context, a), share_b = largest_share(context, b);
    return share_a != share_b ? TD_COMPARE(share_b, share_a) : strcmp(a, b);
}

static GPtrArray *all_keys(Context *context) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *keys = g_ptr_array_new();
    for (size_t run = 0; run < context->core->n_runs; run++) {
        GHashTableIter each;
        g_hash_table_iter_init(&each, context->runs[run].views->rows);
        for (void *key; g_hash_table_iter_next(&each, &key, NULL);)
            if (g_hash_table_add(seen, key))
                g_ptr_array_add(keys, key);
    }
    g_ptr_array_sort_with_data(keys, by_falling_share, context);
    return keys;
}

void td_find_changes(TdComparedCore *core, const TdRepeats *repeats, const TdMatcher *matcher) {
    g_autofree RunViews *runs = g_new(RunViews, core->n_runs);
    for (size_t run = 0; run < core->n_runs; run++)
        runs[run] = run_views_of(core, &repeats[run], matcher, run);
    Context context = {core, runs};

    compare_rows(&context, &(const char *){NULL}, 1, &core->total);
    g_autoptr(GPtrArray) keys = all_keys(&context);
    core->n_rows = keys->len;
    core->rows = g_new(TdComparedRow, keys->len);
    compare_rows(&context, (const char *const *)keys->pdata, keys->len, core->rows);
    for (size_t run = 0; run < core->n_runs; run++)
        run_views_clear(&runs[run]);
}
