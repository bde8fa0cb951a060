#include "metrics/parallel/waits.h"

#include "profile/parallel/balances.h"

#include <math.h>

/* In percent of the time. Less waiting changes no breakdown, and is not worth a reader's notice. */
static const double LEAST_WAITING = 1;

typedef struct {
    uint64_t weights[TD_N_ACTIVITIES];
} Waits;

static uint64_t *waits_of(TdCoreState *state, GHashTable *all, uint32_t key) {
    Waits *waits = g_hash_table_lookup(all, GUINT_TO_POINTER(key));
    if (!waits)
        g_hash_table_insert(all, GUINT_TO_POINTER(key),
                            waits = td_core_allocate(state, 1, sizeof *waits));
    return waits->weights;
}

/* Below each activity, the tally of waits repeats a part of the set's own. A frame that the view
 * has left out, such as a loop, is passed over. */
static GHashTable *gather_waits(TdCoreState *state, const TdTally *rows, TdTally *waits) {
    GHashTable *all = g_hash_table_new(NULL, NULL);
    g_autofree uint32_t *twins = g_new0(uint32_t, td_tally_n_keys(waits));
    g_autofree uint8_t *activities = g_new0(uint8_t, td_tally_n_keys(waits));
    for (uint32_t key = 1; key < td_tally_n_keys(waits); key++) {
        uint32_t parent = td_tally_parent(waits, key), label = td_tally_label(waits, key);
        bool is_activity = parent == TD_TALLY_ROOT;
        activities[key] = is_activity
                              ? td_label_activity(td_labels_get(state->profile->labels, label))
                              : activities[parent];
        uint32_t twin = is_activity ? TD_TALLY_ROOT : td_tally_find(rows, twins[parent], label);
        twins[key] = twin == TD_NONE ? twins[parent] : twin;
        if (twin != TD_NONE)
            waits_of(state, all, twin)[activities[key]] +=
                td_core_measure(state, waits, &key, 1, NULL).weight;
    }
    return all;
}

static void add_own_waits(TdCoreState *state, TdRowSet *set, TdTally *waits, uint32_t key,
                          uint64_t *weights) {
    if (!set->waits)
        set->waits = gather_waits(state, set->groups->tally, waits);
    const Waits *own = g_hash_table_lookup(set->waits, GUINT_TO_POINTER(key));
    for (TdActivity activity = 0; own && activity < TD_N_ACTIVITIES; activity++)
        weights[activity] += own->weights[activity];
}

/* A line, a loop or an instruction waits for the same part of its time as its function. */
static void add_function_waits(TdCoreState *state, TdTally *tally, TdTally *waits, uint32_t key,
                               uint64_t *weights) {
    TdLabels *labels = state->profile->labels;
    TdRowSet *functions = td_core_row_set(state, TD_BY_FUNCTION, false);
    TdLabel label = td_label_as(TD_BY_FUNCTION, td_labels_get(labels, td_tally_label(tally, key)));
    uint32_t function =
        td_tally_find(functions->groups->tally, TD_TALLY_ROOT, td_labels_intern(labels, &label));
    if (function == TD_NONE)
        return;
    uint64_t whole[TD_N_ACTIVITIES] = {0};
    add_own_waits(state, functions, waits, function, whole);
    double part =
        (double)td_core_measure(state, tally, &key, 1, NULL).weight /
        (double)MAX(td_core_measure(state, functions->groups->tally, &function, 1, NULL).weight, 1);
    for (TdActivity activity = 0; activity < TD_N_ACTIVITIES; activity++)
        weights[activity] +=
            (uint64_t)llround(MIN(part, 1) * (double)MIN(whole[activity], INT64_MAX / 2));
}

void td_add_activities(TdCoreState *state, TdRowSet *set, const uint32_t *keys, size_t n_keys,
                       TdRow *row) {
    TdTally *tally = set->groups->tally;
    TdShape shape = td_tally_shape(tally);
    TdDimension by = shape.dimensions[shape.n_dimensions - 1];
    TdTally *own = td_profile_tally(
        state->profile, shape.sums & TD_SUM_STEPS ? td_step_waits_shape(by) : td_waits_shape(by));
    TdTally *waits = td_profile_tally(state->profile, td_waits_shape(TD_BY_FUNCTION));
    uint64_t weights[TD_N_ACTIVITIES] = {0};
    for (size_t i = 0; waits && td_tally_n_keys(waits) > 1 && i < n_keys; i++) {
        if (own)
            add_own_waits(state, set, own, keys[i], weights);
        else if (by == TD_BY_ACTIVITY)
            weights[td_label_activity(
                td_labels_get(state->profile->labels, td_tally_label(tally, keys[i])))] +=
                td_core_measure(state, tally, &keys[i], 1, NULL).weight;
        else
            add_function_waits(state, tally, waits, keys[i], weights);
    }
    td_set_activities(row, weights);
}

void td_set_activities(TdRow *row, const uint64_t weights[TD_N_ACTIVITIES]) {
    double waiting = 0;
    TdActivity chief = TD_IN_OPENMP;
    for (TdActivity activity = TD_IN_OPENMP; activity < TD_N_ACTIVITIES; activity++) {
        waiting += (double)weights[activity];
        chief = weights[activity] > weights[chief] ? activity : chief;
    }
    double whole = fmax(fmax((double)row->weight, waiting), 1);
    for (TdActivity activity = TD_IN_OPENMP; activity < TD_N_ACTIVITIES; activity++)
        row->activities[activity] = 100 * (double)weights[activity] / whole;
    row->activities[TD_USEFUL] = 100 * (whole - waiting) / whole;
    row->activity = 2 * waiting > whole ? chief : TD_USEFUL;
}

const TdRowBalance *td_find_balance(TdCoreState *state, const TdRowSet *set, uint32_t label) {
    const TdProfile *profile = state->profile;
    TdDimension by = !set->with_callees          ? set->by
                     : set->by == TD_BY_FUNCTION ? TD_BY_FRAME
                                                 : TD_BY_TOTAL;
    GArray *balances = profile->balances[by];
    if (!td_is_parallel(state->parallel) || !balances || label >= balances->len ||
        !td_balance_at(balances, label)->workers)
        return NULL;
    const TdBalance *own = td_balance_at(balances, label);
    TdRowBalance *balance = td_core_allocate(state, 1, sizeof *balance);
    *balance = (TdRowBalance){
        .min = own->workers < profile->workers->len ? 0 : 1e-9 * (double)own->least,
        .mean = 1e-9 * (double)own->sum / profile->workers->len,
        .max = 1e-9 * (double)own->most,
        .by_one_worker = own->workers * state->parallel->workers <= profile->workers->len,
    };
    return balance;
}

void td_add_useful_work(TdCore *core) {
    TdCoreState *state = core->state;
    core->whole = &core->total;
    if (!td_profile_has_activities(state->profile))
        return;
    TdRow *useful = td_core_allocate(state, 1, sizeof *useful);
    if (core->total.activities[TD_USEFUL] == 100) {
        *useful = core->total;
    } else {
        TdLabel label = {.kind = td_activity_name(TD_USEFUL)};
        *useful = *td_row_set_row(state, td_core_row_set(state, TD_BY_ACTIVITY, false),
                                  td_labels_intern(state->profile->labels, &label));
    }
    /* A comparison widens each row's own intervals. */
    const TdValue *values = useful->values;
    useful->values = td_core_allocate(state, core->info->n_quantities, sizeof(TdValue));
    for (size_t i = 0; i < core->info->n_quantities; i++)
        useful->values[i] =
            (core->info->quantities[i].whole_run_only ? core->total.values : values)[i];
    useful->name = td_activity_name(TD_USEFUL);
    useful->label = NULL;
    core->useful = useful;
    if (useful->samples && core->total.activities[TD_USEFUL] <= 100 - LEAST_WAITING)
        core->whole = useful;
}
