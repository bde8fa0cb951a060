/* What limits the rows below the function. */
#include "metrics/core.h"
#include "metrics/notices.h"
#include "symbols/made_names.h"

#include <string.h>

/* In percent of the time. */
static const double least_share = 1, least_lineless_share = 10;

static double share_without_code(const TdReport *report) {
    double unknown = 0, all = 0;
    for (const TdCore *core = report->cores; core < report->cores + report->n_cores; core++) {
        all += (double)core->total.weight;
        if (core->total.mix)
            unknown += (double)core->total.weight * core->total.mix->unknown / 100;
        for (size_t rank = 0;
             !core->total.mix && report->by == TD_BY_INSTRUCTION && rank < core->n_rows; rank++)
            if (!td_labels_get(core->state->profile->labels, core->state->ranked[rank])->text)
                unknown += (double)td_core_row(core, rank)->weight;
    }
    return all > 0 ? 100 * unknown / all : 0;
}

bool td_has_inexact_samples(const TdProfile *profile) {
    bool inexact = false;
    for (size_t series = 0; series < profile->n_series; series++)
        inexact |= !td_series_is_exact(profile, series);
    return inexact;
}

static bool lacks_charged_rows(const TdReport *report, const TdProfile *profile) {
    return td_has_inexact_samples(profile) && !report->raw && !profile->charged[report->by] &&
           (report->by == TD_BY_FILE || report->by == TD_BY_LINE);
}

/* -g does nothing for the kernel or a JIT, and unnamed code has a notice of its own. */
static bool could_have_lines(const TdLabel *label) {
    return label->dso && label->symbol && *label->dso != '[' &&
           !td_symbol_address(label->symbol, label->dso) &&
           !g_pattern_match_simple("perf-*.map", td_base_name(label->dso));
}

static void notice_missing_lines(TdReport *report, const TdProfile *profile) {
    TdTally *lines = td_profile_rows(profile, TD_BY_LINE);
    const TdLabel *hottest = NULL;
    uint64_t lineless = 0, most = 0, all = 0;
    for (const TdCore *core = report->cores; core < report->cores + report->n_cores; core++) {
        all += core->total.weight;
        for (uint32_t key = 1; key < td_tally_n_keys(lines); key++) {
            const TdLabel *label = td_labels_get(profile->labels, td_tally_label(lines, key));
            if (label->file || !could_have_lines(label))
                continue;
            uint64_t weight = td_core_measure(core->state, lines, &key, 1, NULL).weight;
            lineless += weight;
            if (!hottest || weight > most ||
                (weight == most && strcmp(label->dso, hottest->dso) < 0)) {
                hottest = label;
                most = weight;
            }
        }
    }
    double share = 100 * (double)lineless / (double)MAX(all, 1);
    if (!hottest || share < least_lineless_share)
        return;
    g_autofree char *binary =
        td_brief_name(td_row_names_keep(report->cores->state->names, td_base_name(hottest->dso)));
    td_notices_add(report->notices, "no-lines",
                   "%.1f%% of the time has no source line, as in %s. Build with -g, or install "
                   "debug symbols.",
                   share, binary)
        ->share = share;
}

void td_add_code_notices(TdReport *report, const TdProfile *profile) {
    if (report->by == TD_BY_LINE)
        notice_missing_lines(report, profile);
    double unknown = share_without_code(report);
    if (unknown >= least_share)
        td_notices_add(report->notices, "no-instructions",
                       "%.1f%% of the time is in code that cannot be decoded: the kernel's, a "
                       "JIT's or a missing binary's.",
                       unknown);
    if (lacks_charged_rows(report, profile))
        td_notices_add(report->notices, "lines-as-sampled",
                       "This old profile has samples on the line after the one that waited. Save "
                       "it again from the recording.");
}
