#include "metrics/compare/significance.h"

#include "metrics/compare/statistics.h"

#include <math.h>

/* Smaller changes come from the state of the machine alone, and are never significant. */
typedef struct {
    double points;
    double fraction;      /* of the larger count or ratio */
    double time_fraction; /* likewise */
} LeastChange;

/* Without repeats it stands in for the noise from run to run, and is set for a shared machine. */
static LeastChange least_between(const TdRun *a, const TdRun *b) {
    return td_runs_show_noise(a, b) ? (LeastChange){1, 0.02, 0.02}
                                    : (LeastChange){3, 0.25, 1.0 / 3};
}

static LeastChange least_change(const TdComparedCore *core, size_t run) {
    return least_between(&core->runs[0], &core->runs[run]);
}

double td_least_time_change(const TdRun *a, const TdRun *b) {
    return least_between(a, b).time_fraction;
}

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

/* One run's two families of tests, each corrected for multiple comparisons on its own. */
typedef struct {
    TdTests *values, *times;
} Families;

struct TdLineUp {
    const TdComparedCore *core;
    RunViews *runs;
    bool widens;
};

static View view_of(const TdComparedCore *compared, const TdCore *core, GHashTable *rows) {
    View view = {core, g_new(int, compared->n_quantities + 1),
                 rows ? rows : g_hash_table_new(NULL, NULL)};
    for (size_t i = 0; i < compared->n_quantities; i++)
        view.quantities[i] = core ? td_core_quantity(core, compared->quantities[i].id) : -1;
    return view;
}

static const TdCore *same_core(const TdReport *report, const TdCore *core) {
    for (size_t i = 0; core && i < report->n_cores; i++)
        if (g_strcmp0(report->cores[i].info->pmu, core->info->pmu) == 0)
            return &report->cores[i];
    return NULL;
}

TdLineUp *td_line_up_new(const TdComparedCore *core, TdKeyRows *key_rows, void *data, bool widens) {
    TdLineUp *line_up = g_new(TdLineUp, 1);
    *line_up = (TdLineUp){core, g_new(RunViews, core->n_runs), widens};
    for (size_t run = 0; run < core->n_runs; run++) {
        const TdRun *whole = &core->runs[run];
        size_t n_views = 1 + whole->apart->reports->len;
        View *views = g_new(View, n_views);
        for (size_t i = 0; i < n_views; i++) {
            const TdCore *own = i ? same_core(whole->apart->reports->pdata[i - 1], core->cores[run])
                                  : core->cores[run];
            TdProfile *profile = i ? whole->apart->profiles->pdata[i - 1] : whole->profile;
            views[i] = view_of(core, own, own ? key_rows(own, profile, run, data) : NULL);
        }
        line_up->runs[run] = (RunViews){views, n_views, (double)whole->repeats};
    }
    return line_up;
}

void td_line_up_free(TdLineUp *line_up) {
    for (RunViews *run = line_up->runs; run < line_up->runs + line_up->core->n_runs; run++) {
        for (size_t i = 0; i < run->n_views; i++) {
            g_free(run->views[i].quantities);
            g_hash_table_unref(run->views[i].rows);
        }
        g_free(run->views);
    }
    g_free(line_up->runs);
    g_free(line_up);
}

GHashTable *td_line_up_rows(const TdLineUp *line_up, size_t run) {
    return line_up->runs[run].views->rows;
}

static const TdRow *row_in(const View *view, const void *key) {
    if (!key)
        return view->core ? &view->core->total : NULL;
    if (key == TD_USEFUL_KEY)
        return view->core ? view->core->useful : NULL;
    return g_hash_table_lookup(view->rows, key);
}

/* Measuring */

static TdValue *value_in(const View *view, const TdRow *row, size_t quantity) {
    return row && view->quantities[quantity] >= 0 ? &row->values[view->quantities[quantity]] : NULL;
}

/* One row in one run, and in each of its repeats. */
typedef struct {
    const RunViews *run;
    const TdRow **rows; /* for each view */
    TdMeasurement time; /* per repeat */
} Subject;

static double time_of(const TdRow *row) {
    return row ? (double)row->weight : 0;
}

/* A row's number of samples is binomial. The 1 allows for the last period, which gave no sample. */
static double time_variance(const TdRow *row) {
    if (!row || row->samples == 0)
        return 0;
    double period = time_of(row) / (double)row->samples;
    return period * period * (1 + (double)row->samples * fmax(0, 1 - row->share / 100));
}

static Subject subject_of(const RunViews *run, const void *key) {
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
                       variance / 1e4 * time * time + part * part * subject->time.sampling_variance,
                       cycles + 1, run->n_views - 1),
    };
}

static TdValue widened(TdValue value, const TdQuantity *quantity, double margin) {
    double least = quantity->is_difference ? -INFINITY : 0;
    double most = quantity->level || (quantity->is_share && value.value <= 100) ? 100 : INFINITY;
    if (margin > 0) {
        value.low = fmin(value.low, fmax(value.value - margin, least));
        value.high = fmax(value.high, fmin(value.value + margin, most));
    }
    return value;
}

/* Testing */

static bool is_trusted(const TdRow *row) {
    return row && row->trusted;
}

static bool may_lack_time(const TdRow *row) {
    return row && row->quality == TD_QUALITY_BROKEN_STACKS;
}

static void test(TdTests *tests, const TdMeasurement *before, const TdMeasurement *after,
                 double least, bool *significant) {
    double distance = fabs(after->value - before->value);
    if (isfinite(distance))
        td_tests_add(tests, td_difference_p_value(before, after),
                     distance > least ? significant : NULL);
}

static void compare_times(const TdComparedCore *core, const Subject *subjects, Families *families,
                          TdComparedCell *cells) {
    for (size_t run = 0; run < core->n_runs; run++) {
        const TdMeasurement *before = &subjects[0].time, *after = &subjects[run].time;
        TdComparedCell *cell = &cells[run];
        cell->row = subjects[run].rows[0];
        cell->weight = after->value;
        cell->delta_weight = NAN;
        if (run == 0 || core->unlikeness[run])
            continue;
        cell->delta_weight = after->value - before->value;
        /* Only the longer run's row need be trusted: a function that was made much faster has few
         * samples left, and has still changed. */
        if (is_trusted(cell->delta_weight > 0 ? cell->row : cells[0].row) &&
            !may_lack_time(cell->row) && !may_lack_time(cells[0].row))
            test(families[run].times, before, after,
                 least_change(core, run).time_fraction * fmax(before->value, after->value),
                 &cell->weight_significant);
    }
}

static void compare_quantity(const TdLineUp *line_up, const Subject *subjects, size_t index,
                             Families *families, TdComparedCell *cells) {
    const TdComparedCore *core = line_up->core;
    const TdQuantity *quantity = &core->quantities[index];
    bool in_points = quantity->unit != TD_UNIT_RATIO && quantity->unit != TD_UNIT_COUNT;
    Figures before = {0};
    for (size_t run = 0; run < core->n_runs; run++) {
        const Subject *subject = &subjects[run];
        double scale = quantity->unit == TD_UNIT_COUNT ? 1 / subject->run->repeats : 1;
        Figures after = figures_of(subject, index, scale);
        TdValue *own = value_in(subject->run->views, subject->rows[0], index);
        TdValue value = own ? widened(*own, quantity, td_repeats_margin(&after.value) / scale)
                            : (TdValue){NAN, NAN, NAN, false};
        if (own && line_up->widens)
            *own = value;
        TdChange *change = &cells[run].changes[index];
        *change =
            (TdChange){{value.value * scale, value.low * scale, value.high * scale, value.flagged},
                       .delta = NAN,
                       .delta_cycles = NAN};
        if (run == 0) {
            before = after;
            continue;
        }
        bool timed = index < core->n_nodes && !core->unlikeness[run];
        change->delta = after.value.value - before.value.value;
        change->delta_cycles = timed ? after.cycles.value - before.cycles.value : NAN;
        if (!is_trusted(cells[0].row) || !is_trusted(cells[run].row))
            continue;
        LeastChange least = least_change(core, run);
        test(families[run].values, &before.value, &after.value,
             in_points ? least.points
                       : least.fraction * fmax(before.value.value, after.value.value),
             &change->significant);
        double least_cycles =
            fmax(least.time_fraction * fmax(before.cycles.value, after.cycles.value),
                 least.points / 100 * subjects[0].time.value);
        if (timed)
            test(families[run].times, &before.cycles, &after.cycles, least_cycles,
                 &change->cycles_significant);
    }
}

/* One block, with the changes after the cells. The runs that lack the row share theirs, which are
 * all unknown. */
static TdComparedCell *cells_new(const TdComparedCore *core, const Subject *subjects) {
    size_t n_lists = 0, first_lacking = core->n_runs;
    for (size_t run = core->n_runs; run-- > 0;) {
        n_lists += subjects[run].rows[0] || first_lacking == core->n_runs;
        first_lacking = subjects[run].rows[0] ? first_lacking : run;
    }
    TdComparedCell *cells =
        g_malloc0(core->n_runs * sizeof *cells + n_lists * core->n_quantities * sizeof(TdChange));
    TdChange *next = (TdChange *)(cells + core->n_runs);
    for (size_t run = 0; run < core->n_runs; run++) {
        bool shares = !subjects[run].rows[0] && run != first_lacking;
        cells[run].changes = shares ? cells[first_lacking].changes : next;
        next += shares ? 0 : core->n_quantities;
    }
    return cells;
}

static TdComparedRow compare_row(const TdLineUp *line_up, const void *key, Families *families) {
    const TdComparedCore *core = line_up->core;
    g_autofree Subject *subjects = g_new0(Subject, core->n_runs);
    for (size_t run = 0; run < core->n_runs; run++)
        subjects[run] = subject_of(&line_up->runs[run], key);
    TdComparedRow row = {.cells = cells_new(core, subjects)};
    compare_times(core, subjects, families, row.cells);
    for (size_t i = 0; i < core->n_quantities; i++)
        compare_quantity(line_up, subjects, i, families, row.cells);
    for (size_t run = core->n_runs; run-- > 0;) {
        if (key && key != TD_USEFUL_KEY && row.cells[run].row) {
            row.name = row.cells[run].row->name;
            row.dso = row.cells[run].row->dso;
        }
        g_free(subjects[run].rows);
    }
    return row;
}

void td_line_up_test(const TdLineUp *line_up, void *const *keys, size_t n_keys,
                     TdComparedRow *rows) {
    size_t n_runs = line_up->core->n_runs;
    g_autofree Families *families = g_new(Families, n_runs);
    for (size_t run = 0; run < n_runs; run++)
        families[run] = (Families){td_tests_new(), td_tests_new()};
    for (size_t i = 0; i < n_keys; i++)
        rows[i] = compare_row(line_up, keys[i], families);
    for (size_t run = 0; run < n_runs; run++) {
        td_tests_decide(families[run].values);
        td_tests_decide(families[run].times);
    }
}
