#include "metrics/compare/repeats.h"

#include "metrics/compare/matcher.h"
#include "metrics/inputs.h"
#include "profile/parallel/balances.h"
#include "profile/store/held.h"
#include "profile/store/merge.h"
#include "profile/store/split.h"

TdRepeats *td_repeats_new(void) {
    TdRepeats *repeats = g_new(TdRepeats, 1);
    repeats->profiles = g_ptr_array_new_with_free_func((GDestroyNotify)td_profile_free);
    repeats->reports = g_ptr_array_new_with_free_func((GDestroyNotify)td_report_free);
    return repeats;
}

void td_repeats_free(TdRepeats *repeats) {
    g_ptr_array_unref(repeats->reports);
    g_ptr_array_unref(repeats->profiles);
    g_free(repeats);
}

/* `first` leads from each key to the first label that had it. */
static void relabel(TdProfile *profile, size_t index, const TdTally *tally,
                    const TdMatcher *matcher, GHashTable *first) {
    uint32_t n_labels = td_labels_count(profile->labels);
    g_autofree uint32_t *map = g_new(uint32_t, n_labels + 1);
    for (uint32_t i = 0; i < n_labels; i++)
        map[i] = i;
    g_autofree bool *seen = g_new0(bool, n_labels + 1);
    for (uint32_t key = 1; key < td_tally_n_keys(tally); key++) {
        uint32_t number = td_tally_label(tally, key);
        if (seen[number])
            continue;
        seen[number] = true;
        const TdLabel *label = td_labels_get(profile->labels, number);
        g_autofree char *match = td_matcher_key(matcher, index, label);
        if (!g_hash_table_contains(first, match))
            g_hash_table_insert(first, g_strdup(match), (void *)label);
        map[number] = td_labels_intern(profile->labels, g_hash_table_lookup(first, match));
    }
    TdDimension by = td_tally_shape(tally).dimensions[0];
    td_profile_relabel_tally(profile, td_waits_shape(by), by, map);
    td_profile_relabel_tally(profile, td_steps_shape(by), by, map);
    td_profile_relabel_tally(profile, td_step_waits_shape(by), by, map);
    td_balances_relabel(profile, by == TD_BY_STACK ? TD_BY_FRAME : by, map);
    td_profile_relabel_tally(profile, td_tally_shape(tally), by, map);
}

/* Gives what matches the same label in every repeat, so that merging makes one row of it. */
static void share_labels(const GPtrArray *profiles, TdDimension by, bool frames, TdShelf *shelf) {
    g_autoptr(TdMatcher) matcher =
        td_matcher_new((TdProfile **)profiles->pdata, profiles->len, by, frames);
    g_autoptr(GHashTable) first = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < profiles->len; i++) {
        TdProfile *profile = profiles->pdata[i];
        const TdTally *tally = td_profile_rows(profile, frames ? TD_BY_STACK : by);
        if (tally)
            relabel(profile, i, tally, matcher, first);
        td_shelve(shelf, profile->tallies);
    }
}

static bool merge_repeats(TdRepeats *repeats, const TdReportOptions *options, TdRun *run,
                          TdShelf *shelf, GError **error) {
    /* Stacks may have been kept with their lines or loops. */
    share_labels(repeats->profiles, TD_BY_STACK, true, shelf);
    for (TdDimension by = 0; by < TD_N_DIMENSIONS; by++)
        if (td_dimensions[by].is_row)
            share_labels(repeats->profiles, by, false, shelf);
    for (size_t i = 0; i < repeats->profiles->len; i++) {
        TdProfile *profile = repeats->profiles->pdata[i];
        if (!td_check_formulas_agree(run->profile, profile, error) ||
            !td_profile_add(&run->profile, profile, error)) {
            g_prefix_error(error, "files that share a label must be repeats of one run, but ");
            return false;
        }
        TdReport *report = td_report_new(profile, options, error);
        if (!report)
            return false;
        g_ptr_array_add(repeats->reports, report);
    }
    td_merge_finish(run->profile);
    return true;
}

static void split_appended_runs(GPtrArray *profiles) {
    for (guint i = profiles->len; i-- > 0;) {
        GPtrArray *runs = td_split_appended_runs(profiles->pdata[i]);
        if (runs) {
            g_ptr_array_remove_index(profiles, i);
            g_ptr_array_extend_and_steal(profiles, runs);
        }
    }
}

static bool drop_redundant(GPtrArray *profiles, GPtrArray *notices, GError **error) {
    g_autoptr(TdHeld) held = td_held_new();
    for (guint i = 0; i < profiles->len; i++)
        if (!td_held_add(held, profiles->pdata[i], error))
            return false;
    for (guint i = profiles->len; i-- > 0;)
        if (td_held_is_redundant(held, i))
            g_ptr_array_remove_index(profiles, i);
    if (!td_notices_have(notices, "duplicate-input"))
        td_notice_redundant(notices, td_held_n_redundant(held));
    return true;
}

const TdProfile *td_repeat(const TdRun *run, size_t index) {
    return run->repeats == 1 ? run->profile : run->apart->profiles->pdata[index];
}

bool td_repeats_analyse(const TdReportOptions *options, TdRun *run, TdShelf *shelf,
                        GPtrArray *notices, GError **error) {
    TdRepeats *repeats = run->apart;
    split_appended_runs(repeats->profiles);
    if (!drop_redundant(repeats->profiles, notices, error))
        return false;
    run->repeats = repeats->profiles->len;
    if (run->repeats == 1)
        run->profile = g_ptr_array_steal_index(repeats->profiles, 0);
    else if (!merge_repeats(repeats, options, run, shelf, error))
        return false;
    run->report = td_report_new(run->profile, options, error);
    if (run->report && run->repeats > 1) {
        g_autofree TdParallel *each = g_new(TdParallel, run->repeats);
        for (size_t i = 0; i < run->repeats; i++)
            each[i] = ((const TdReport *)repeats->reports->pdata[i])->parallel;
        run->report->parallel = td_parallel_mean(each, run->repeats);
    }
    return run->report != NULL;
}
