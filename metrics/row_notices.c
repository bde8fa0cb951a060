#include "metrics/core.h"
#include "metrics/notices.h"
#include "metrics/runtimes.h"
#include "symbols/made_names.h"

#include <math.h>
#include <string.h>

/* In percent of the time. Smaller rows carry their own marks, and get no notice. */
static const double least_share = 1;

typedef struct {
    const char *name;
    TdBinaryStatus status;
    uint64_t weight;
    double share;
} Unnamed;

static int by_falling_share(const void *left, const void *right) {
    const Unnamed *a = left;
    const Unnamed *b = right;
    return a->share != b->share ? TD_COMPARE(b->share, a->share) : strcmp(a->name, b->name);
}

static uint64_t whole_weight(const TdReport *report) {
    uint64_t weight = 0;
    for (size_t core = 0; core < report->n_cores; core++)
        weight += report->cores[core].total.weight;
    return MAX(weight, 1);
}

static TdBinaryStatus status_of(const TdProfile *profile, const char *dso) {
    TdBinaryStatus status = TD_BINARY_OK;
    for (size_t i = 0; i < profile->unnamed->len && status != TD_BINARY_MISMATCH; i++) {
        const TdUnnamedBinary *binary = &g_array_index(profile->unnamed, TdUnnamedBinary, i);
        if (td_labels_get(profile->labels, binary->label)->dso == dso)
            status = binary->status;
    }
    return status;
}

static GArray *find_unnamed(const TdReport *report, const TdProfile *profile) {
    TdIndex places = {0}; /* in `all`, by the binary's path: labels intern their strings */
    GArray *all = g_array_new(FALSE, FALSE, sizeof(Unnamed));
    TdTally *functions = td_profile_rows(profile, TD_BY_FUNCTION);
    for (uint32_t key = 1; key < td_tally_n_keys(functions); key++) {
        const TdLabel *label = td_labels_get(profile->labels, td_tally_label(functions, key));
        if (!label->dso || (label->symbol && !td_symbol_address(label->symbol, label->dso)))
            continue;
        if (td_index_get(&places, (uintptr_t)label->dso) == TD_NONE) {
            td_index_set(&places, (uintptr_t)label->dso, all->len);
            Unnamed fresh = {
                td_row_names_keep(report->cores[0].state->names, td_base_name(label->dso)),
                .status = status_of(profile, label->dso)};
            g_array_append_val(all, fresh);
        }
        Unnamed *binary =
            &g_array_index(all, Unnamed, td_index_get(&places, (uintptr_t)label->dso));
        for (size_t core = 0; core < report->n_cores; core++)
            binary->weight +=
                td_core_measure(report->cores[core].state, functions, &key, 1, NULL).weight;
        binary->share = 100.0 * (double)binary->weight / (double)whole_weight(report);
    }
    td_index_clear(&places);
    g_array_sort(all, by_falling_share);
    return all;
}

static char *remedy_for_generated(const Unnamed *binary, const TdRuntime *runtime) {
    if (binary->status == TD_BINARY_OK)
        return g_strdup_printf("The map omits that code or names it twice; %s.",
                               runtime ? runtime->for_jitdump : "have the runtime write a jitdump");
    return runtime ? g_strdup_printf("Run %s.", runtime->for_map)
                   : g_strdup("If it is a JIT's, have the runtime write a perf map.");
}

static bool is_generated(const Unnamed *binary) {
    return g_pattern_match_simple("perf-*.map", binary->name);
}

/* NULL where nothing helps. */
static char *remedy(const Unnamed *binary, const TdProfile *profile) {
    static const char *const of_process[] = {"[vdso]", "[vsyscall]", "[heap]", "[stack]", NULL};
    if (strcmp(binary->name, TD_UNKNOWN_NAME) == 0 || g_strv_contains(of_process, binary->name))
        return NULL;
    if (is_generated(binary))
        return remedy_for_generated(binary, td_find_runtime(profile));
    if (binary->status == TD_BINARY_RESTRICTED || binary->name[0] == '[')
        return g_strdup("Pass --kallsyms or --vmlinux.");
    return g_strdup(binary->status == TD_BINARY_MISSING
                        ? "Point --symfs at the binaries."
                        : "Install debug symbols, or try --debuginfod.");
}

/* The binaries of which only another build was found, or all the others. */
typedef struct {
    const Unnamed *largest; /* or NULL */
    double share;
    char *list; /* "a (3.0%), b (1.2%) and 7 more" */
} Selection;

static Selection select_binaries(const GArray *all, bool mismatches) {
    Selection selection = {0};
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    size_t count = 0;
    for (size_t i = 0; i < all->len; i++) {
        const Unnamed *binary = &g_array_index(all, Unnamed, i);
        if ((binary->status == TD_BINARY_MISMATCH) != mismatches)
            continue;
        selection.share += binary->share;
        if (binary->share < TD_LEAST_NOTICED_SHARE)
            continue;
        if (count++ == 0)
            selection.largest = binary;
        if (count == 1 || binary->share >= least_share)
            g_ptr_array_add(names, g_strdup_printf("%s (%.1f%%)", binary->name, binary->share));
    }
    selection.list = td_brief_list(names, count);
    return selection;
}

static void notice_names(TdReport *report, const TdProfile *profile) {
    g_autoptr(GArray) unnamed = find_unnamed(report, profile);
    Selection rebuilt = select_binaries(unnamed, true), others = select_binaries(unnamed, false);
    if (rebuilt.largest)
        td_notices_add(report->notices, "build-id-mismatch",
                       "The file found for %s is %s. Record again, or see --symfs.", rebuilt.list,
                       is_generated(rebuilt.largest) ? "another process's" : "not the recorded one")
            ->share = rebuilt.share;

    /* What the first notice has said is not repeated. */
    double share = rebuilt.share + others.share;
    bool lists = others.largest && (!rebuilt.largest || others.share >= least_share);
    if (lists && share - others.largest->share < TD_LEAST_NOTICED_SHARE) {
        g_free(others.list);
        others.list = td_brief_name(others.largest->name);
    }
    g_autofree char *advice = lists ? remedy(others.largest, profile) : NULL;
    if (share >= least_share)
        td_notices_add(report->notices, "unresolved-symbols",
                       "%.1f%% of the time is in unnamed code%s%s.%s%s", share, lists ? ": " : "",
                       lists ? others.list : "", advice ? " " : "", advice ? advice : "")
            ->share = share;
    g_free(rebuilt.list);
    g_free(others.list);
}

/* How many of the leading rows are large enough for a notice. */
static size_t count_large_rows(const TdCore *core) {
    size_t count = 0;
    while (count < core->n_rows && td_core_row(core, count)->share >= least_share)
        count++;
    return count;
}

/* Counts the large rows of that quality, and gives the largest one's share of the time. */
static double count_marked(const TdReport *report, TdQuality quality, size_t *count) {
    uint64_t weight = 0;
    for (size_t i = 0; i < report->n_cores; i++) {
        for (size_t rank = count_large_rows(&report->cores[i]); rank-- > 0;) {
            const TdRow *row = td_core_row(&report->cores[i], rank);
            if (row->quality == quality) {
                ++*count;
                weight = MAX(weight, row->weight);
            }
        }
    }
    return 100.0 * (double)weight / (double)whole_weight(report);
}

static void notice_blending(TdReport *report, const TdProfile *profile) {
    bool has_windows = false;
    for (size_t i = 0; i < profile->n_series; i++)
        has_windows |= profile->series[i].method == TD_METHOD_LEADER;
    size_t count = 0;
    double largest = count_marked(report, TD_QUALITY_BLENDED, &count);
    const char *advice = has_windows ? "Record without :S, as tdreport record does."
                         : !profile->health[TD_HEALTH_STACKS] ? "Record with -g to read callers."
                         : report->children                   ? "Read callers instead."
                                                              : "Read callers with --children.";
    if (largest >= TD_LEAST_NOTICED_SHARE)
        td_notices_add(report->notices, "blended",
                       "%s %zu brief row%s (%s%.1f%% of the time) with other code. %s",
                       has_windows ? "Sampling windows mix" : "Skid mixes", count,
                       count == 1 ? "" : "s", count == 1 ? "" : "the largest has ", largest, advice)
            ->share = largest;
    count = 0;
    largest = count_marked(report, TD_QUALITY_IN_STEP, &count);
    if (largest >= TD_LEAST_NOTICED_SHARE)
        td_notices_add(report->notices, "in-step",
                       "A loop in step with the period may hide how %zu row%s from %s neighbours. "
                       "Record without :S.",
                       count, count == 1 ? " differs" : "s differ", count == 1 ? "its" : "their")
            ->share = largest;
}

static const TdRow *find_mismeasured(const TdCore *core) {
    if (core->total.out_of_range)
        return &core->total;
    size_t n_large = count_large_rows(core);
    for (size_t rank = 0; rank < n_large; rank++)
        if (td_core_row(core, rank)->out_of_range)
            return td_core_row(core, rank);
    return NULL;
}

static void notice_range(TdReport *report) {
    for (size_t i = 0; i < report->n_cores; i++) {
        const TdRow *row = find_mismeasured(&report->cores[i]);
        if (row) {
            g_autofree char *name =
                td_brief_name(row == &report->cores[i].total ? "the whole run" : row->name);
            td_notices_add(report->notices, "out-of-range",
                           "The counts give impossible percentages for %s, so it has no verdict. "
                           "Check --model.",
                           name);
            return;
        }
    }
}

static void notice_uop_sources(TdReport *report) {
    for (const TdCore *core = report->cores; core < report->cores + report->n_cores; core++) {
        int gap = td_core_quantity(core, "uop_source_gap");
        if (gap >= 0 && core->total.values[gap].flagged) {
            td_notices_add(report->notices, "uop-sources",
                           "The uops from all sources differ from those issued by %.0f%%, so "
                           "distrust the sources' shares.",
                           fabs(core->total.values[gap].value));
            return;
        }
    }
}

void td_add_row_notices(TdReport *report, const TdProfile *profile) {
    notice_range(report);
    notice_uop_sources(report);
    notice_blending(report, profile);
    notice_names(report, profile);
}
