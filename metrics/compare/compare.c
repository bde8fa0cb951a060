#include "metrics/compare/compare.h"

#include "base/error.h"
#include "metrics/compare/builds.h"
#include "metrics/compare/scaling.h"
#include "metrics/compare/steps.h"

/* Gives the comparison its labelled runs, whose repeats own the profiles. */
static void group_inputs(TdComparison *comparison, const TdComparisonInput *inputs,
                         size_t n_inputs) {
    comparison->runs = g_new0(TdRun, n_inputs);
    for (size_t i = 0; i < n_inputs; i++) {
        const char *label = inputs[i].label;
        size_t run = 0;
        while (run < comparison->n_runs && !g_str_equal(comparison->runs[run].label, label))
            run++;
        if (run == comparison->n_runs)
            comparison->runs[comparison->n_runs++] =
                (TdRun){.label = g_strdup(label), .apart = td_repeats_new()};
        g_ptr_array_add(comparison->runs[run].apart->profiles, inputs[i].profile);
        comparison->simulated |= inputs[i].profile->machine.simulated;
    }
}

static bool analyse_runs(TdComparison *comparison, const TdReportOptions *options, TdShelf *shelf,
                         GError **error) {
    if (comparison->n_runs < 2)
        return td_fail(error, TD_ERROR_USAGE,
                       "a comparison needs two different labels; name the runs with --labels");
    for (size_t i = 0; i < comparison->n_runs; i++) {
        TdRun *run = &comparison->runs[i];
        if (!td_repeats_analyse(options, run, shelf, comparison->notices, error)) {
            g_prefix_error(error, "%s: ", run->label);
            return false;
        }
        /* The first is used beside each of the others. */
        if (i > 0)
            td_shelve(shelf, run->profile->tallies);
    }
    return true;
}

static void compare_cores(TdComparison *comparison, const TdReportOptions *options) {
    g_autofree TdProfile **profiles = g_new(TdProfile *, comparison->n_runs);
    for (size_t run = 0; run < comparison->n_runs; run++)
        profiles[run] = comparison->runs[run].profile;
    g_autoptr(TdMatcher) matcher = td_matcher_new(profiles, comparison->n_runs, options->by,
                                                  comparison->runs->report->children);
    td_pair_cores(comparison, options->merges_are_jobs);
    for (size_t i = 0; i < comparison->n_cores; i++) {
        td_find_changes(&comparison->cores[i], matcher);
        comparison->cores[i].alike = td_runs_are_alike(&comparison->cores[i]);
    }
}

TdComparison *td_comparison_new(const TdComparisonInput *inputs, size_t n_inputs,
                                const TdReportOptions *options, GError **error) {
    g_autoptr(TdComparison) comparison = g_new0(TdComparison, 1);
    comparison->notices = td_notices_new();
    g_autoptr(TdShelf) shelf = td_shelf_new(n_inputs);
    td_fold_addresses_of_other_builds(inputs, n_inputs, shelf);
    group_inputs(comparison, inputs, n_inputs);
    if (!analyse_runs(comparison, options, shelf, error))
        return NULL;
    compare_cores(comparison, options);
    td_measure_scaling(comparison);
    return g_steal_pointer(&comparison);
}

static void core_clear(TdComparedCore *core) {
    g_free(core->total.cells);
    g_free(core->useful.cells);
    for (size_t i = 0; i < core->n_rows; i++)
        g_free(core->rows[i].cells);
    g_free(core->rows);
    g_free(core->quantities);
    g_free(core->unlikeness);
    g_free(core->cores);
}

void td_comparison_free(TdComparison *comparison) {
    for (size_t i = 0; i < comparison->n_cores; i++)
        core_clear(&comparison->cores[i]);
    for (size_t i = 0; i < comparison->n_runs; i++) {
        g_clear_pointer(&comparison->runs[i].report, td_report_free);
        g_clear_pointer(&comparison->runs[i].profile, td_profile_free);
        td_repeats_free(comparison->runs[i].apart);
        g_free(comparison->runs[i].label);
    }
    g_free(comparison->cores);
    g_free(comparison->runs);
    g_ptr_array_unref(comparison->notices);
    g_free(comparison);
}
