/* Where the program calls the runtime in which it waits. */
#include "metrics/core.h"
#include "metrics/findings.h"
#include "profile/parallel/balances.h"
#include "profile/parallel/rules.h"

enum {
    LEAST_PART = 25 /* percent of the waiting */
};

/* From a function of the program to one of a runtime. */
typedef struct {
    uint32_t caller, callee;
    double weight; /* without that of the program's functions that the runtime calls in turn */
} Call;

typedef struct {
    const TdCore *core;
    const TdGroups *callers;
    TdRules *rules;
    TdIndex in_program; /* by function */
    TdIndex places;     /* in `calls` */
    GArray *calls;
} Search;

/* A runtime that is linked statically shares the program's binary, and shows by its samples. */
static bool is_in_program(Search *search, uint32_t function) {
    if (td_index_get(&search->in_program, function) == TD_NONE) {
        const TdLabel *label = td_labels_get(search->core->state->profile->labels, function);
        bool is_own = label->symbol && label->dso && !td_label_is_broken_stack(label) &&
                      function < search->callers->n_labels &&
                      search->callers->first_key[function] != TD_NONE &&
                      td_binary_role(search->rules, label->dso) == TD_ROLE_USEFUL &&
                      td_core_function(search->core, function)->activity == TD_USEFUL;
        td_index_set(&search->in_program, function, is_own);
    }
    return td_index_get(&search->in_program, function);
}

static uint32_t find_call(Search *search, uint32_t caller, uint32_t callee) {
    uint64_t pair = td_pair_key(caller, callee);
    if (td_index_get(&search->places, pair) == TD_NONE) {
        td_index_set(&search->places, pair, search->calls->len);
        g_array_append_vals(search->calls, &(Call){caller, callee, 0}, 1);
    }
    return td_index_get(&search->places, pair);
}

/* Where a key of the tally stands. */
typedef struct {
    bool is_wanted;  /* it lies under the activity */
    uint32_t caller; /* its function, if that is the program's */
    uint32_t call;   /* else the innermost call that leads to it, if any */
} Standing;

/* Gives the weight of the whole activity. */
static uint64_t gather_calls(Search *search, TdTally *waits, TdActivity activity) {
    TdCoreState *state = search->core->state;
    TdLabels *labels = state->profile->labels;
    g_autofree Standing *standings = g_new0(Standing, td_tally_n_keys(waits));
    uint64_t whole = 0;
    for (uint32_t key = 1; key < td_tally_n_keys(waits); key++) {
        uint32_t parent = td_tally_parent(waits, key), label = td_tally_label(waits, key);
        Standing above = standings[parent], *own = &standings[key];
        *own = (Standing){parent == TD_TALLY_ROOT
                              ? td_label_activity(td_labels_get(labels, label)) == activity
                              : above.is_wanted,
                          TD_NONE, TD_NONE};
        if (!own->is_wanted)
            continue;
        uint64_t weight = td_core_measure(state, waits, &key, 1, NULL).weight;
        if (parent == TD_TALLY_ROOT) {
            whole += weight;
            continue;
        }
        uint32_t function = td_group_of_label(labels, label, TD_BY_FUNCTION);
        if (is_in_program(search, function)) {
            own->caller = function;
            if (above.call != TD_NONE)
                g_array_index(search->calls, Call, above.call).weight -= (double)weight;
        } else if (above.caller != TD_NONE) {
            own->call = find_call(search, above.caller, function);
            g_array_index(search->calls, Call, own->call).weight += (double)weight;
        } else {
            own->call = above.call;
        }
    }
    return whole;
}

static int by_falling_weight(const void *left, const void *right, void *labels) {
    const Call *a = left, *b = right;
    if (a->weight != b->weight)
        return TD_COMPARE(b->weight, a->weight);
    bool same_caller = a->caller == b->caller;
    return td_label_compare(td_labels_get(labels, same_caller ? a->callee : a->caller),
                            td_labels_get(labels, same_caller ? b->callee : b->caller));
}

static void name_caller(const TdCore *core, TdFinding *finding) {
    TdCoreState *state = core->state;
    TdProfile *profile = state->profile;
    TdTally *waits = td_profile_tally(profile, td_waits_shape(TD_BY_STACK));
    if (!waits || !td_profile_stacks(profile))
        return;
    TdRowSet *inclusive = td_core_row_set(state, TD_BY_FUNCTION, true);
    g_autoptr(TdRules) rules = td_rules_new(NULL, NULL);
    g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(Call));
    Search search = {core, inclusive->groups, rules, .calls = calls};
    uint64_t whole = gather_calls(&search, waits, finding->activity);
    td_index_clear(&search.in_program);
    td_index_clear(&search.places);
    if (calls->len == 0)
        return;
    g_array_sort_with_data(calls, by_falling_weight, profile->labels);
    const Call *chief = &g_array_index(calls, Call, 0);
    double part = 100 * chief->weight / (double)MAX(whole, 1);
    if (part < LEAST_PART)
        return;
    finding->row = td_row_set_row(state, inclusive, chief->caller);
    finding->with_callees = true;
    finding->call = td_core_function_name(core, chief->callee);
    finding->call_part = part;
}

void td_name_waiting_callers(const TdCore *core, TdFindings *findings) {
    for (size_t i = 0; i < findings->count; i++)
        if (findings->items[i].kind == TD_FINDING_WAITING) {
            findings->items[i].has_callers = false;
            name_caller(core, &findings->items[i]);
        }
}
