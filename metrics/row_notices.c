#include "metrics/core.h"
#include "metrics/notices.h"
#include "symbols/made_names.h"

#include <string.h>

enum {
    MOST_BINARIES_NAMED = 4
};

/* In percent of the time. Smaller rows carry their own marks, and get no notice. */
static const double least_share = 1;

typedef struct {
    const char *name;
    TdBinaryStatus status;
    uint64_t weight;
    double share;
    bool has_addresses; /* some of its functions are named by them */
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
        binary->has_addresses |= label->symbol != NULL;
    }
    td_index_clear(&places);
    g_array_sort(all, by_falling_share);
    return all;
}

static const char *how_shown(const GArray *all) {
    for (size_t i = 0; i < all->len; i++)
        if (g_array_index(all, Unnamed, i).has_addresses)
            return "by address or as " TD_UNKNOWN_NAME;
    return "as " TD_UNKNOWN_NAME;
}

static const char *remedy(const Unnamed *binary) {
    if (strcmp(binary->name, TD_UNKNOWN_NAME) == 0)
        return "Addresses outside every mapping come from lost records or from a hidden kernel; "
               "record user space alone (:u).";
    bool generated = g_str_has_prefix(binary->name, "perf-");
    if (generated && binary->status == TD_BINARY_MISMATCH)
        return "Another process wrote that map: record again, or use it anyway with --symfs /.";
    if (generated && binary->status == TD_BINARY_OK)
        return "For generated code that a map omits or names twice, have the runtime write a "
               "jitdump (node --perf-prof).";
    if (generated)
        return "For generated code, have the runtime write a perf map (node --perf-basic-prof).";
    if (binary->status == TD_BINARY_RESTRICTED || binary->name[0] == '[')
        return "For the kernel, pass the recorded machine's --kallsyms or --vmlinux.";
    if (binary->status == TD_BINARY_MISMATCH)
        return "Record again, or point --symfs at a copy of the recorded build (--symfs / if the "
               "file was only copied or touched).";
    if (binary->status == TD_BINARY_MISSING)
        return "Bring the recorded binaries with perf archive, or point --symfs at a copy.";
    return "Install the debug symbols of stripped binaries, fetch them with --debuginfod, or build "
           "without stripping.";
}

/* "a (3.0%), b (1.2%) and 7 more". Adds up their `share` and their `remedies`. */
static char *list_binaries(const GArray *all, bool only_mismatches, double *share,
                           GString *remedies) {
    GString *list = g_string_new(NULL);
    size_t count = 0;
    for (size_t i = 0; i < all->len; i++) {
        const Unnamed *binary = &g_array_index(all, Unnamed, i);
        if (only_mismatches && binary->status != TD_BINARY_MISMATCH)
            continue;
        *share += binary->share;
        if (count++ >= MOST_BINARIES_NAMED)
            continue;
        g_string_append_printf(list, "%s%s (%.1f%%)", list->len ? ", " : "", binary->name,
                               binary->share);
        if ((count == 1 || binary->share >= least_share) && !strstr(remedies->str, remedy(binary)))
            g_string_append_printf(remedies, " %s", remedy(binary));
    }
    if (count > MOST_BINARIES_NAMED)
        g_string_append_printf(list, " and %zu more", count - MOST_BINARIES_NAMED);
    return g_string_free(list, FALSE);
}

static void notice_names(TdReport *report, const TdProfile *profile) {
    g_autoptr(GArray) unnamed = find_unnamed(report, profile);
    g_autoptr(GString) remedies = g_string_new(NULL);
    double share = 0;
    g_autofree char *rebuilt = list_binaries(unnamed, true, &share, remedies);
    if (*rebuilt)
        td_notices_add(report->notices, "build-id-mismatch",
                       "The file found for %s is not the recorded one, so no names are taken "
                       "from it.%s",
                       rebuilt, remedies->str);

    share = 0;
    g_autofree char *all = list_binaries(unnamed, false, &share, g_string_truncate(remedies, 0));
    if (share >= least_share)
        td_notices_add(report->notices, "unresolved-symbols",
                       "%.1f%% of the time is in code with no name, shown %s: %s.%s", share,
                       how_shown(unnamed), all, remedies->str);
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
    if (count)
        td_notices_add(
            report->notices, "blended",
            "%zu of the rows above 1%%, the largest with %.0f%% of the time, run so briefly "
            "that %s mixes them with other code. Their intervals allow for that. %s%s.",
            count, largest, has_windows ? "each sampling window" : "skid",
            profile->health[TD_HEALTH_STACKS] ? "Read their callers with --children"
                                              : "Record with -g to read their callers",
            has_windows ? ", or use tdreport record --method events" : "");
    count = 0;
    largest = count_marked(report, TD_QUALITY_IN_STEP, &count);
    if (count)
        td_notices_add(report->notices, "in-step",
                       "%zu of the rows above 1%%, the largest with %.0f%% of the time, count just "
                       "like their neighbours. A loop in step with the period looks the same, and "
                       "would hide their differences. Use tdreport record --method events.",
                       count, largest);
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
            td_notices_add(report->notices, "out-of-range",
                           "The counts give impossible percentages for %s, so there is no verdict "
                           "for it. The usual causes are a virtual machine, the wrong model, a "
                           "busy sibling thread and multiplexing. Check --model, and record one "
                           "group on an otherwise idle machine.",
                           row == &report->cores[i].total ? "the whole run" : row->name);
            return;
        }
    }
}

static void notice_uop_sources(TdReport *report) {
    for (const TdCore *core = report->cores; core < report->cores + report->n_cores; core++) {
        int gap = td_core_quantity(core, "uop_source_gap");
        if (gap >= 0 && core->total.values[gap].flagged) {
            const char *advice = core->info->quantities[gap].advice;
            td_notices_add(
                report->notices, "uop-sources",
                "The uops counted from each source differ from those issued by %.0f%%. %s",
                core->total.values[gap].value, advice ? advice : "");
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
