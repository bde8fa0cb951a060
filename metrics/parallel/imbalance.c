#include "metrics/parallel/imbalance.h"

#include "metrics/core.h"
#include "metrics/weights.h"
#include "profile/parallel/balances.h"

#include <math.h>

/* The greatest of many workers' counts of samples lies this far above their mean by chance. */
static const double NOISE_SIGMAS = 4;

/* In seconds, or 0 if it is too little to tell. Workers that each have a task of their own differ
 * in every function, and lose nothing by that. So it is at most the time for which they are idle.
 */
static double saving(const TdParallel *parallel, double mean, double most) {
    double saved = fmin(most - mean, parallel->elapsed - parallel->mean[TD_USEFUL]);
    bool is_clear = most - mean > NOISE_SIGMAS * sqrt(mean * parallel->sample_length);
    /* Of the busiest worker's work, and a hundredth of the run. */
    return is_clear &&
                   100 * saved >= fmax(TD_LEAST_SHARE * parallel->most_useful, parallel->elapsed)
               ? saved
               : 0;
}

static bool costs_more(const TdFinding *a, const TdFinding *b) {
    double x = a->balance.max - a->balance.mean, y = b->balance.max - b->balance.mean;
    return !b->row || x > y || (x == y && td_label_compare(a->row->label, b->row->label) < 0);
}

/* In one function or, where it is spread over many, in the whole run. */
static TdFinding find_imbalance(const TdCore *core) {
    const TdParallel *parallel = core->state->parallel;
    const TdProfile *profile = core->state->profile;
    GArray *balances = profile->balances[TD_BY_FUNCTION];
    TdFinding worst = {0};
    for (uint32_t label = 0; balances && label < balances->len; label++) {
        const TdBalance *own = td_balance_at(balances, label);
        double saved = saving(parallel, 1e-9 * (double)own->sum / profile->workers->len,
                              1e-9 * (double)own->most);
        const TdRow *row = saved > 0 ? td_core_function(core, label) : NULL;
        if (!row || !row->samples || !row->balance || row->activity != TD_USEFUL)
            continue;
        TdFinding finding = {.row = row, .balance = *row->balance, .saving = saved};
        worst = costs_more(&finding, &worst) ? finding : worst;
    }
    double saved = saving(parallel, parallel->mean[TD_USEFUL], parallel->most_useful);
    /* Workers that take turns on the CPUs, as Go's threads do, need not have equal shares. Only one
     * that has more than a CPU's share surely holds up the run. */
    bool holds_up = parallel->caveat != TD_CAVEAT_OVERSUBSCRIBED ||
                    parallel->most_useful * profile->machine.cpus >
                        parallel->mean[TD_USEFUL] * (double)parallel->workers;
    if (!worst.row && saved > 0 && holds_up)
        worst = (TdFinding){.row = &core->total,
                            .saving = saved,
                            .balance = {parallel->least_useful, parallel->mean[TD_USEFUL],
                                        parallel->most_useful, false}};
    worst.kind = TD_FINDING_IMBALANCE;
    worst.part = 100 * worst.saving / parallel->elapsed;
    return worst;
}

/* The function in which most of the chief kind of waiting lies. */
static TdFinding find_waiting(const TdCore *core) {
    TdCoreState *state = core->state;
    const double *parts = core->total.activities;
    TdActivity chief = TD_IN_OPENMP;
    for (TdActivity activity = chief; activity < TD_N_ACTIVITIES; activity++)
        chief = parts[activity] > parts[chief] ? activity : chief;
    TdFinding finding = {.kind = TD_FINDING_WAITING, .activity = chief, .part = parts[chief]};
    if (finding.part < TD_LEAST_SHARE)
        return finding;
    TdTally *waits = td_profile_tally(state->profile, td_waits_shape(TD_BY_FUNCTION));
    TdLabels *labels = state->profile->labels;
    uint32_t hottest = TD_NONE;
    uint64_t most = 0;
    for (uint32_t key = 1; key < td_tally_n_keys(waits); key++) {
        uint32_t parent = td_tally_parent(waits, key), label = td_tally_label(waits, key);
        if (parent == TD_TALLY_ROOT ||
            td_label_activity(td_labels_get(labels, td_tally_label(waits, parent))) != chief)
            continue;
        uint64_t weight = td_core_measure(state, waits, &key, 1, NULL).weight;
        if (weight > most ||
            (weight && weight == most &&
             td_label_compare(td_labels_get(labels, label), td_labels_get(labels, hottest)) < 0)) {
            most = weight;
            hottest = label;
        }
    }
    finding.row = most ? td_core_function(core, hottest) : NULL;
    finding.has_callers = state->profile->health[TD_HEALTH_STACKS] > 0;
    return finding;
}

void td_add_parallel_findings(const TdCore *core, TdFindings *findings) {
    const TdParallel *parallel = core->state->parallel;
    bool is_measured = td_is_parallel(parallel) && !isnan(parallel->whole.parallel);
    const TdFinding found[] = {
        is_measured && core->state->is_busiest ? find_imbalance(core) : (TdFinding){0},
        td_weighs_time(core->info) ? find_waiting(core) : (TdFinding){0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(found); i++)
        if (found[i].row)
            findings->items[findings->count++] = found[i];
}
