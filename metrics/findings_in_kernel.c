#include "metrics/findings_in_kernel.h"

#include "metrics/core.h"
#include "metrics/weights.h"

#include <string.h>

enum {
    LEAST_PART = 10, /* percent of the time; every program takes some faults as it starts */
    FEWEST_SAMPLES = 30,
};

/* By name, so that it needs no call stacks. Helpers that other work shares, such as locks, are left
 * out, and so the sum is a lower bound. */
static bool supplies_pages(const TdLabel *label) {
    static const char *const parts[] = {
        "page_fault",      "addr_fault",         "mm_fault",           "pte_fault",
        "do_pte_missing",  "anonymous_page",     "do_wp_page",         "filemap_map_pages",
        "alloc_pages",     "alloc_frozen_pages", "page_from_freelist", "rmqueue",
        "post_alloc_hook", "prep_new_page",      "kernel_init_pages",  "init_pages_in_batches",
        "clear_page_erms", "clear_page_rep",     "clear_page_orig",    "clear_huge_page",
        "clear_subpage",   "folio_zero_user",    "__pi_clear_page",
    };
    if (!label->symbol || !label->dso || !g_str_has_prefix(label->dso, "[kernel"))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (strstr(label->symbol, parts[i]))
            return true;
    /* Whole, since clear_page_dirty_for_io is about files. */
    return g_str_equal(label->symbol, "clear_page");
}

void td_add_page_finding(const TdCore *core, TdFindings *findings) {
    const TdCoreState *state = core->state;
    const TdLabels *labels = state->profile->labels;
    TdTally *functions = td_profile_rows(state->profile, TD_BY_FUNCTION);
    if (!functions || !td_weighs_time(core->info))
        return;
    TdVolume all = {0};
    uint32_t hottest = TD_NONE;
    uint64_t most = 0;
    for (uint32_t key = 1; key < td_tally_n_keys(functions); key++) {
        uint32_t number = td_tally_label(functions, key);
        const TdLabel *label = td_labels_get(labels, number);
        if (!supplies_pages(label))
            continue;
        TdVolume size = td_core_measure(state, functions, &key, 1, NULL);
        all.samples += size.samples;
        all.weight += size.weight;
        if (hottest == TD_NONE || size.weight > most ||
            (size.weight == most && td_label_compare(label, td_labels_get(labels, hottest)) < 0)) {
            hottest = number;
            most = size.weight;
        }
    }
    double part = td_core_share(state, all.weight);
    if (part >= LEAST_PART && all.samples >= FEWEST_SAMPLES)
        findings->items[findings->count++] = (TdFinding){
            .kind = TD_FINDING_PAGES, .row = td_core_function(core, hottest), .part = part};
}
