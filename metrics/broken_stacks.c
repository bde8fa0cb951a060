#include "metrics/broken_stacks.h"

#include "metrics/runtimes.h"

/* In percent. An unmarked row is within this many points. */
static const double least_share = 5;

static const struct {
    TdHealth sum;
    bool in_generated_code; /* it may be, and then the remedy is the runtime's */
    const char *cause, *remedy;
} faults[] = {
    {TD_HEALTH_STACKS_WITHOUT_POINTERS, true, "at code without frame pointers",
     "Record with --call-graph dwarf"},
    {TD_HEALTH_STACKS_TOO_DEEP, false, "at the limit on depth",
     "Raise kernel.perf_event_max_stack"},
    {TD_HEALTH_STACKS_PAST_COPY, false, "where perf's copy of the stack ends",
     "Record with --call-graph dwarf,65528"},
    {TD_HEALTH_STACKS_WITHOUT_RULES, true, "at code without unwinding rules",
     "Point --symfs at the binaries"},
    {TD_HEALTH_STACKS_PAST_BRANCHES, false, "with the LBR's calls",
     "Record with --call-graph dwarf"},
};

static double share_of_stacks(const TdProfile *profile, double stacks) {
    double checked = (double)profile->health[TD_HEALTH_STACKS_CHECKED];
    return checked > 0 ? 100 * MIN(stacks, checked) / checked : 0;
}

static double gap_share(const TdProfile *profile) {
    return share_of_stacks(profile, (double)profile->health[TD_HEALTH_STACKS_WITH_GAPS]);
}

static double broken_samples_share(const TdProfile *profile) {
    double broken = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++)
        broken += (double)profile->health[faults[i].sum];
    return share_of_stacks(profile, broken);
}

static bool is_broken_root(const TdProfile *profile, uint32_t key) {
    TdTally *tree = td_profile_stacks(profile);
    return td_tally_parent(tree, key) == TD_TALLY_ROOT &&
           td_label_is_broken_stack(td_labels_get(profile->labels, td_tally_label(tree, key)));
}

static uint64_t weight_at(const TdCoreState *state, uint32_t key) {
    return td_core_measure(state, td_profile_stacks(state->profile), &key, 1, NULL).weight;
}

static uint64_t broken_weight(TdCoreState *state) {
    if (!state->broken_key) {
        state->broken_key = TD_NONE;
        uint32_t n_keys = td_tally_n_keys(td_profile_stacks(state->profile));
        for (uint32_t key = 1; key < n_keys && state->broken_key == TD_NONE; key++)
            if (is_broken_root(state->profile, key))
                state->broken_key = key;
    }
    return state->broken_key == TD_NONE ? 0 : weight_at(state, state->broken_key);
}

static bool lies_under(const TdTally *tree, uint32_t key, uint32_t ancestor) {
    while (key != TD_TALLY_ROOT && key != ancestor)
        key = td_tally_parent(tree, key);
    return key == ancestor;
}

bool td_may_lack_callees(TdCoreState *state, const TdRow *row, const GArray *keys) {
    if (td_label_is_broken_stack(row->label) || !state->profile->health[TD_HEALTH_STACKS_CHECKED])
        return false;
    uint64_t elsewhere = broken_weight(state);
    double gaps = gap_share(state->profile);
    if (td_core_share(state, elsewhere) < least_share && gaps < least_share)
        return false;
    for (size_t i = 0; i < keys->len && elsewhere; i++) {
        uint32_t key = g_array_index(keys, uint32_t, i);
        if (lies_under(td_profile_stacks(state->profile), key, state->broken_key))
            elsewhere -= MIN(elsewhere, weight_at(state, key));
    }
    return MIN(td_core_share(state, elsewhere) + gaps, 100 - row->share) >= least_share;
}

static double broken_time_share(const TdReport *report) {
    double broken = 0;
    double all = 0;
    for (size_t i = 0; i < report->n_cores; i++) {
        broken += (double)broken_weight(report->cores[i].state);
        all += (double)report->cores[i].total.weight;
    }
    return all > 0 ? 100 * broken / all : 0;
}

void td_add_stack_notices(TdReport *report, const TdProfile *profile) {
    if (!td_profile_stacks(profile) || !profile->health[TD_HEALTH_STACKS_CHECKED])
        return;
    size_t chief = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++)
        chief = profile->health[faults[i].sum] > profile->health[faults[chief].sum] ? i : chief;
    /* A filter on callers drops the very stacks that have lost them. */
    bool dropped = profile->filters.any_frame;
    double share = dropped ? broken_samples_share(profile) : broken_time_share(report);
    const TdRuntime *runtime = td_find_runtime(profile);
    const char *for_stacks = runtime ? runtime->for_stacks : NULL;
    if (share >= least_share)
        td_notices_add(report->notices, "broken-stacks",
                       "Callers' shares are too low: %.0f%% of the %s in stacks that end early, "
                       "mostly %s. %s.",
                       share, dropped ? "samples are" : "time is", faults[chief].cause,
                       for_stacks && faults[chief].in_generated_code ? for_stacks
                                                                     : faults[chief].remedy)
            ->share = share;
    double gaps = gap_share(profile);
    if (gaps >= least_share)
        td_notices_add(report->notices, "skipped-callers",
                       "About %.0f%% of the stacks skip a caller, whose share is then too low. %s.",
                       gaps, for_stacks ? for_stacks : "Record with --call-graph dwarf")
            ->share = gaps;
}
