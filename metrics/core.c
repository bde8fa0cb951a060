#include "metrics/core.h"

#include "metrics/broken_stacks.h"
#include "metrics/memory/steps.h"
#include "metrics/parallel/waits.h"
#include "metrics/verdict.h"
#include "metrics/weights.h"
#include "profile/gaps.h"

#include <math.h>
#include <string.h>

/* Throttling pauses each self-sampling event at other times. Beyond this fraction of the run, their
 * ratios mean little. */
static const double most_paused = 0.05;

const char *td_quality_name(TdQuality quality) {
    static const char *const names[] = {
        [TD_QUALITY_OK] = "ok",
        [TD_QUALITY_THIN] = "thin",
        [TD_QUALITY_BLENDED] = "blended",
        [TD_QUALITY_IN_STEP] = "in-step",
        [TD_QUALITY_SHORT_TASKS] = "short-tasks",
        [TD_QUALITY_THROTTLED] = "throttled",
        [TD_QUALITY_LOST] = "lost-samples",
        [TD_QUALITY_MULTIPLEXED] = "multiplexed",
        [TD_QUALITY_NOT_COUNTED] = "not-counted",
        [TD_QUALITY_BROKEN_STACKS] = "broken-stacks",
    };
    G_STATIC_ASSERT(G_N_ELEMENTS(names) == TD_N_QUALITIES);
    return names[quality];
}

double td_margin(const TdValue *value) {
    return fmax(value->high - value->value, value->value - value->low);
}

double td_core_amount(const TdCore *core, double weight) {
    return core->weight_known ? weight : NAN;
}

int td_core_quantity(const TdCore *core, const char *id) {
    return td_find_quantity(core->info->quantities, core->info->n_quantities, id);
}

void *td_core_allocate(TdCoreState *state, size_t count, size_t size) {
    void *block = g_malloc0_n(MAX(count, 1), size);
    g_ptr_array_add(state->allocated, block);
    return block;
}

uint64_t td_core_weigh(const TdCoreState *state, const uint64_t *counts) {
    return td_weigh(state->weights, counts, state->profile->n_events);
}

double td_core_share(const TdCoreState *state, uint64_t weight) {
    return state->weight ? 100.0 * (double)weight / (double)state->weight : 0;
}

static void keep_own_counts(const TdCoreState *state, const uint64_t *all, uint64_t *own) {
    const bool *owns = td_binding_info(state->binding)->owns;
    for (size_t event = 0; event < state->profile->n_events; event++)
        own[event] = owns[event] ? all[event] : 0;
}

TdVolume td_core_measure(const TdCoreState *state, TdTally *tally, const uint32_t *keys,
                         size_t n_keys, uint64_t *counts) {
    const TdProfile *profile = state->profile;
    uint64_t *sums = state->scratch;
    uint64_t *samples = sums + profile->n_events;
    memset(sums, 0, (profile->n_events + profile->n_series) * sizeof *sums);
    for (size_t i = 0; i < n_keys; i++)
        td_tally_add_plain(tally, keys[i], sums, samples);

    const bool *owns = td_binding_info(state->binding)->owns;
    TdVolume size = {0, td_core_weigh(state, sums)};
    for (size_t series = 0; series < profile->n_series; series++)
        size.samples += owns[profile->series[series].first_event] ? samples[series] : 0;
    if (counts)
        keep_own_counts(state, sums, counts);
    return size;
}

/* A binding gives a count, such as FLOPs, for all the cycles that the groups counted. Where the
 * weight is more or less than those, so is the count. Where it is unknown or has gaps, there is
 * none. */
static void scale_counts(const TdCoreState *state, const TdRow *row, TdInterval *intervals) {
    const TdBindingInfo *info = td_binding_info(state->binding);
    uint64_t counted = 0;
    for (size_t event = 0; event < state->profile->n_events; event++)
        counted += info->weighs[event] ? row->counts[event] : 0;
    double scale = !state->counts_known ? NAN : counted ? (double)row->weight / (double)counted : 1;
    for (size_t i = info->n_nodes; i < info->n_quantities; i++) {
        TdInterval own = intervals[i];
        if (info->quantities[i].unit == TD_UNIT_COUNT)
            intervals[i] = (TdInterval){scale * own.value, scale * own.low, scale * own.high,
                                        scale * own.clearance};
    }
}

static void finish_row(TdCoreState *state, TdInterval *intervals, TdRow *row) {
    scale_counts(state, row, intervals);
    if (state->fault != TD_QUALITY_OK)
        row->quality = state->fault;
    row->share = td_core_share(state, row->weight);
    td_judge(state->binding, intervals, state->fault == TD_QUALITY_OK, row);
}

void td_core_fill_row(TdCoreState *state, TdRowSet *set, const uint32_t *keys, size_t n_keys,
                      TdRow *row) {
    const TdBindingInfo *info = td_binding_info(state->binding);
    TdVolume size = td_core_measure(state, set->groups->tally, keys, n_keys, row->counts);
    row->samples = size.samples;
    row->weight = size.weight;

    g_autofree TdInterval *intervals = g_new(TdInterval, info->n_quantities + 1);
    if (set->estimator)
        row->quality = td_estimate(set->estimator, keys, n_keys, intervals);
    else
        row->quality = row->samples < TD_FEWEST_SAMPLES ? TD_QUALITY_THIN : TD_QUALITY_OK;
    bool is_total = n_keys == 1 && keys[0] == TD_TALLY_ROOT;
    if (!is_total)
        for (size_t i = 0; i < info->n_quantities; i++)
            if (info->quantities[i].whole_run_only || !set->estimator)
                intervals[i] = (TdInterval){NAN, NAN, NAN, 0};
    finish_row(state, intervals, row);
    td_add_activities(state, set, keys, n_keys, row);
    if (!is_total)
        td_judge_waiting(info, row);
}

TdRow *td_core_make_row(TdCoreState *state, TdRowSet *set, const uint32_t *keys, size_t n_keys) {
    TdRow *row = td_core_allocate(state, 1, sizeof *row);
    row->counts = td_core_allocate(state, state->profile->n_events, sizeof *row->counts);
    row->values =
        td_core_allocate(state, td_binding_info(state->binding)->n_quantities, sizeof(TdValue));
    td_core_fill_row(state, set, keys, n_keys, row);
    return row;
}

void td_core_evaluate_row(TdCoreState *state, uint64_t *counts, TdRow *row) {
    size_t n_quantities = td_binding_info(state->binding)->n_quantities;
    g_autofree double *amounts = g_new(double, state->profile->n_events);
    g_autofree double *values = g_new(double, n_quantities + 1);
    g_autofree TdInterval *intervals = g_new(TdInterval, n_quantities + 1);
    keep_own_counts(state, counts, counts);
    for (size_t event = 0; event < state->profile->n_events; event++)
        amounts[event] = (double)counts[event];
    td_binding_evaluate(state->binding, amounts, values);
    for (size_t i = 0; i < n_quantities; i++)
        intervals[i] = (TdInterval){values[i], NAN, NAN, 0};
    row->counts = counts;
    row->values = td_core_allocate(state, n_quantities, sizeof(TdValue));
    row->weight = td_core_weigh(state, counts);
    row->activities[TD_USEFUL] = 100;
    finish_row(state, intervals, row);
}

TdRowSet *td_core_row_set(TdCoreState *state, TdDimension by, bool with_callees) {
    TdRowSet **set = &state->sets[by][with_callees];
    if (!*set) {
        TdTally *tally =
            with_callees ? td_profile_stacks(state->profile) : td_profile_rows(state->profile, by);
        *set = td_core_allocate(state, 1, sizeof **set);
        (*set)->by = by;
        (*set)->with_callees = with_callees;
        (*set)->groups = td_groups_new(tally, state->profile->labels, by);
        /* Ratios need code, and far more of it than one instruction, given skid and windows. */
        if (by != TD_BY_INSTRUCTION && by != TD_BY_DATA)
            (*set)->estimator = td_estimator_new(state->profile, tally, state->binding, state->raw);
        (*set)->rows = td_core_allocate(state, (*set)->groups->n_labels, sizeof(TdRow *));
    }
    return *set;
}

TdRow *td_row_set_row(TdCoreState *state, TdRowSet *set, uint32_t group) {
    const TdLabel *label = td_labels_get(state->profile->labels, group);
    TdRow *row = group < set->groups->n_labels ? set->rows[group] : NULL;
    if (!row) {
        g_autoptr(GArray) keys = td_groups_keys(set->groups, group);
        row = td_core_make_row(state, set, (const uint32_t *)keys->data, keys->len);
        td_row_names_fill(state->names,
                          set->with_callees && set->by == TD_BY_LOOP ? td_frame_dimension(label)
                                                                     : set->by,
                          label, row);
        row->balance = td_find_balance(state, set, group);
        row->memory = td_row_set_memory(state, set, &group, 1);
        if (set->with_callees && row->quality == TD_QUALITY_OK &&
            td_may_lack_callees(state, row, keys))
            row->quality = TD_QUALITY_BROKEN_STACKS;
        if (group < set->groups->n_labels)
            set->rows[group] = row;
    }
    return row;
}

static void make_total(TdCoreState *state, TdRow *total) {
    const TdProfile *profile = state->profile;
    uint64_t *counts = td_core_allocate(state, profile->n_events, sizeof *counts);
    for (size_t event = 0; event < profile->n_events; event++)
        counts[event] = profile->sums[event].total;
    state->weight = td_core_weigh(state, counts);

    if (td_profile_is_counting(profile)) {
        td_core_evaluate_row(state, counts, total);
        /* Counts have no sampling error. */
        for (size_t i = 0; i < td_binding_info(state->binding)->n_quantities; i++)
            total->values[i].low = total->values[i].high = total->values[i].value;
    } else {
        const uint32_t root = TD_TALLY_ROOT;
        *total = *td_core_make_row(state, td_core_row_set(state, TD_BY_FUNCTION, false), &root, 1);
    }
    total->name = "total";
    total->memory = td_total_memory(state);
}

static const TdRow *make_idle(TdCoreState *state) {
    const TdProfile *profile = state->profile;
    if (!td_profile_idle_samples(profile) || !td_binding_info(state->binding)->owns[0])
        return NULL;
    TdRow *idle = td_core_allocate(state, 1, sizeof *idle);
    uint64_t *counts = td_core_allocate(state, profile->n_events, sizeof *counts);
    for (size_t event = 0; event < profile->n_events; event++)
        counts[event] = profile->sums[event].idle;
    td_core_evaluate_row(state, counts, idle);
    idle->name = "[idle]";
    idle->samples = td_profile_idle_samples(profile);
    idle->share = 0;
    return idle;
}

static TdQuality find_fault(const TdProfile *profile, const TdBindingInfo *info) {
    if (info->incomplete)
        return TD_QUALITY_NOT_COUNTED;
    if (info->multiplexed)
        return TD_QUALITY_MULTIPLEXED;
    return td_paused_share(profile) > most_paused ? TD_QUALITY_THROTTLED : TD_QUALITY_OK;
}

static bool misses_samples(const TdProfile *profile, const TdBindingInfo *info) {
    for (size_t event = 0; event < profile->n_events; event++)
        if (info->weighs[event] && td_misses_samples(profile, event))
            return true;
    return false;
}

void td_core_init(TdCore *core, TdProfile *profile, TdBinding *binding, TdRowNames *names,
                  const TdParallel *parallel, bool raw) {
    core->info = td_binding_info(binding);
    core->weight_known = td_overlap_is_known(profile, core->info);
    core->state = g_new(TdCoreState, 1);
    *core->state = (TdCoreState){
        .profile = profile,
        .binding = binding,
        .names = names,
        .parallel = parallel,
        .raw = raw,
        .fault = find_fault(profile, core->info),
        .weights = td_event_weights(profile, core->info, NULL),
        .counts_known = core->weight_known && !misses_samples(profile, core->info),
        .allocated = g_ptr_array_new_with_free_func(g_free),
    };
    core->state->scratch =
        td_core_allocate(core->state, profile->n_events + profile->n_series, sizeof(uint64_t));
    make_total(core->state, &core->total);
    td_add_useful_work(core);
    core->idle = make_idle(core->state);
}

void td_core_deinit(TdCore *core) {
    TdCoreState *state = core->state;
    td_core_forget_frames(core);
    for (TdDimension by = 0; by < TD_N_DIMENSIONS; by++) {
        for (size_t i = 0; i < G_N_ELEMENTS(state->sets[by]); i++) {
            if (state->sets[by][i]) {
                td_groups_free(state->sets[by][i]->groups);
                g_clear_pointer(&state->sets[by][i]->waits, g_hash_table_unref);
                g_clear_pointer(&state->sets[by][i]->estimator, td_estimator_free);
                g_clear_pointer(&state->sets[by][i]->accesses, g_hash_table_unref);
            }
        }
    }
    g_clear_pointer(&state->mixes, g_hash_table_unref);
    g_clear_pointer(&state->memory.uses, g_array_unref);
    g_clear_pointer(&state->memory.lines, g_array_unref);
    g_clear_pointer(&state->memory.touches, g_hash_table_unref);
    g_free(state->weights);
    g_ptr_array_unref(state->allocated);
    g_free(state);
}
