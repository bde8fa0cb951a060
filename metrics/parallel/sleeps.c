#include "metrics/parallel/sleeps.h"

#include "profile/parallel/sleeps.h"
#include "profile/store/order.h"

/* More would be the tail of a busy machine, at a cost that grows with the depth of the stacks. */
enum {
    MOST_SLEEPS = 1000
};

typedef struct {
    uint32_t key, rank;
    uint64_t nanoseconds, count;
} Stack;

static int longest_first(const void *left, const void *right) {
    const Stack *a = left, *b = right;
    return a->nanoseconds != b->nanoseconds ? TD_COMPARE(b->nanoseconds, a->nanoseconds)
                                            : TD_COMPARE(a->rank, b->rank);
}

static const TdLabel *label_of(const TdProfile *profile, const TdTally *tally, uint32_t key) {
    return td_labels_get(profile->labels, td_tally_label(tally, key));
}

/* Gives each key's sleeps to the innermost frame at or above it that is not the kernel's. */
static GArray *gather_stacks(const TdProfile *profile, const TdTally *tally) {
    uint32_t n_keys = td_tally_n_keys(tally);
    GArray *stacks = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Stack)), n_keys);
    g_autoptr(GArray) sorted = td_sorted_labels(tally, profile->labels);
    g_autofree uint32_t *label_ranks = g_new0(uint32_t, td_labels_count(profile->labels) + 1);
    for (uint32_t i = 0; i < sorted->len; i++)
        label_ranks[g_array_index(sorted, uint32_t, i)] = i;
    g_autofree uint32_t *order = td_sorted_keys(tally, label_ranks);
    g_autofree uint32_t *outside = g_new0(uint32_t, n_keys);
    for (uint32_t rank = 1; rank < n_keys; rank++) {
        uint32_t key = order[rank], parent = td_tally_parent(tally, key);
        if (parent == TD_TALLY_ROOT)
            continue;
        outside[key] = td_is_kernel_frame(label_of(profile, tally, key)) ? outside[parent] : key;
        uint32_t own = outside[key] ? outside[key] : key;
        Stack *stack = &g_array_index(stacks, Stack, own);
        stack->rank = stack->key ? stack->rank : rank;
        stack->key = own;
        td_add_own_sleeps(tally, key, &stack->count, &stack->nanoseconds);
    }
    g_array_sort(stacks, longest_first);
    return stacks;
}

static void sleep_clear(void *sleep) {
    g_ptr_array_unref(((TdSleep *)sleep)->stack);
}

GArray *td_list_sleeps(const TdProfile *profile, TdRowNames *names) {
    GArray *sleeps = g_array_new(FALSE, FALSE, sizeof(TdSleep));
    g_array_set_clear_func(sleeps, sleep_clear);
    const TdTally *tally = td_profile_tally(profile, TD_SLEEPS_SHAPE);
    if (!tally)
        return sleeps;
    g_autoptr(GArray) stacks = gather_stacks(profile, tally);
    const Stack *all = (const Stack *)stacks->data;
    double whole = 0;
    for (size_t i = 0; i < stacks->len; i++)
        whole += (double)all[i].nanoseconds;
    for (size_t i = 0; i < MIN(stacks->len, MOST_SLEEPS) && all[i].nanoseconds; i++) {
        TdSleep sleep = {g_ptr_array_new(), TD_USEFUL, all[i].count,
                         1e-9 * (double)all[i].nanoseconds,
                         100 * (double)all[i].nanoseconds / whole};
        uint32_t key = all[i].key;
        for (; td_tally_parent(tally, key) != TD_TALLY_ROOT; key = td_tally_parent(tally, key))
            g_ptr_array_add(sleep.stack,
                            (char *)td_row_names_function(names, label_of(profile, tally, key)));
        sleep.activity = td_label_activity(label_of(profile, tally, key));
        g_array_append_val(sleeps, sleep);
    }
    return sleeps;
}
