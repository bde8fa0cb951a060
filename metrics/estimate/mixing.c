#include "metrics/estimate/mixing.h"

#include <math.h>

/* Added to a count of contrary cases, so that a few samples prove little (Agresti and Coull). */
static const double PSEUDOCOUNT = 2;
/* Windows within go from no weight to full as the odds ratio, and the explained share of entries,
 * each cross these ranges. */
static const double ODDS_RATIO_RANGE[] = {1, 3};
static const double EXPLAINED_RANGE[] = {0.1, 0.4};

/* Windows within see little of the start and end of each run, and a run of a few samples may be a
 * loop that is in step for a while. This much of the doubt about edges therefore stays. */
static const double EDGE_DOUBT = 0.25;

static double unit_range(double x) {
    return fmin(fmax(x, 0), 1);
}

static double ramp(double x, const double range[2]) {
    return unit_range((x - range[0]) / (range[1] - range[0]));
}

/* In a row of several keys, a move between two of them passes for an entry. */
static double most_foreign(const TdRowSums *row, double share) {
    return row->n_keys > 1 ? unit_range(1 - share) : 1;
}

/* One word of the core's groups. Sums of a damaged profile may be anything. */
static double pooled(const TdRowSums *row, TdWindowClass class, size_t word, double most) {
    double sum = 0;
    for (size_t series = 0; series < row->layout->n_series; series++)
        if (td_uses_series(row, series, TD_METHOD_LEADER))
            sum += (double)(int64_t)row->sound[td_class_at(row, series, class) + word];
    return CLAMP(sum, 0, most);
}

TdWindowMixing td_window_mixing(const TdRowSums *row, double windows) {
    double share = fmin(1, td_count_samples(row, row->plain, TD_METHOD_LEADER) / fmax(windows, 1));
    double samples = pooled(row, TD_WINDOWS_ENDING, 0, INFINITY);
    double within = pooled(row, TD_WINDOWS_WITHIN, 0, samples);
    double triples = pooled(row, TD_N_CLASSES, TD_SEQUENCE_TRIPLE, within);
    double entries = samples - within;
    double returns =
        CLAMP(pooled(row, TD_N_CLASSES, TD_SEQUENCE_MATCH, samples) - triples, 0, entries);
    double edges = fmax(entries, pooled(row, TD_WINDOWS_STARTING, 0, INFINITY) - within);
    TdWindowMixing mixing = {
        .samples = samples, .share = share, .stay = samples ? within / samples : 1, .edges = edges};
    if (entries == 0)
        return mixing;

    /* Code that only alternates quickly is as likely to be sampled right after a sample outside it
     * as after one inside. The odds of those two tell how many windows within are no accident. */
    double odds_ratio =
        within / entries * (entries - returns + PSEUDOCOUNT) / (returns + PSEUDOCOUNT);
    /* Runs of several samples, and as many of one as a geometric length would give with them,
     * explain this share of the entries. The rest are short calls, of which windows within say
     * nothing. Scattered calls return by chance, so with no returns, runs may all be about a window
     * long. */
    double scattered = fmin(1, (returns + PSEUDOCOUNT) / (share * entries + PSEUDOCOUNT));
    double going_on = fmax(scattered / 2, triples / fmax(within, 1));
    double explained = (within - triples + 1) / going_on / entries;
    mixing.trust = ramp(odds_ratio, ODDS_RATIO_RANGE) * ramp(explained, EXPLAINED_RANGE);
    /* Returns beyond chance are from brief calls, which windows within hold as often as samples do.
     */
    double brief_calls = fmax(0, returns / entries - share) / fmax(mixing.stay, DBL_MIN);
    /* Two calls a period apart look like one run, but seldom three. */
    double lacking_triples = unit_range(1 - triples / fmax(mixing.stay * within, DBL_MIN));
    double left =
        fmin(1, 1 / odds_ratio + brief_calls + lacking_triples * lacking_triples + EDGE_DOUBT);
    mixing.foreign = (1 - mixing.stay) * (1 - mixing.trust + mixing.trust * left);
    mixing.foreign = fmin(mixing.foreign, most_foreign(row, share));
    return mixing;
}

static double share_that_left(double stayed, double pairs) {
    return unit_range((pairs - stayed + PSEUDOCOUNT) / (pairs + PSEUDOCOUNT));
}

double td_skid_mixing(const TdRowSums *row) {
    const TdCellLayout *layout = row->layout;
    double samples = 0;
    double adaptive = 0;
    double all = 0;
    for (size_t series = 0; series < layout->n_series; series++) {
        if (!layout->series[series].skids)
            continue;
        double own = (double)row->sound[layout->offsets[series]];
        all += (double)row->profile->sums[layout->series[series].first_event].readings;
        samples += own;
        adaptive += row->profile->events[layout->series[series].first_event].by_frequency ? own : 0;
    }
    if (samples == 0)
        return 0;
    const uint64_t *pairs = row->sound + layout->offsets[layout->n_series];
    /* Code that stays for a whole period, or for a short gap, stays for the still shorter skid. */
    double over_period = share_that_left((double)pairs[TD_PAIRS_REPEATED], samples);
    double over_gap =
        share_that_left((double)pairs[TD_PAIRS_CLOSE_REPEATED], (double)pairs[TD_PAIRS_CLOSE]);
    /* With a frequency, the code before a sample chose its period, and so where it fell. */
    if (adaptive > 0)
        return fmin(over_period / (1 - over_period), 1);
    return fmin(fmin(over_period, over_gap), most_foreign(row, samples / all));
}
