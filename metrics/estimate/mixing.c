#include "metrics/estimate/mixing.h"

#include <math.h>

/* Added to counts of rare outcomes, so that a few samples prove little (Agresti and Coull). */
static const double PSEUDOCOUNT = 2;
/* Trust in the windows within rises from 0 to 1 as the odds ratio crosses its range, and likewise
 * with the share of the entries that long runs explain. */
static const double ODDS_RATIO_RANGE[] = {1, 3};
static const double EXPLAINED_RANGE[] = {0.1, 0.4};

/* The least doubt about the windows within. They see little of the start and end of each run, and a
 * run of a few samples may be a loop that is briefly in step with the period. */
static const double EDGE_DOUBT = 0.25;

static double unit_range(double x) {
    return fmin(fmax(x, 0), 1);
}

static double ramp(double x, const double range[2]) {
    return unit_range((x - range[0]) / (range[1] - range[0]));
}

/* In a row of several keys, a move from one to another is counted as an entry, which overstates the
 * mixing. No more of the row can be foreign than the share of all samples that fell outside it. */
static double most_foreign(const TdRowSums *row, double share) {
    return row->n_keys > 1 ? unit_range(1 - share) : 1;
}

/* One word of a class, summed over the core's groups. It is clamped since a saved profile may be
 * damaged. */
static double pooled(const TdRowSums *row, TdWindowClass class, size_t word, double most) {
    double sum = 0;
    for (size_t series = 0; series < row->layout->n_series; series++)
        if (td_uses_series(row, series, TD_METHOD_LEADER))
            sum += (double)(int64_t)row->sound[td_class_at(row, series, class) + word];
    return CLAMP(sum, 0, most);
}

/* Write the samples of a group as I for inside the row and O for outside, oldest first. Then
 * windows within are II, entries OI, triples III and returns IOI. */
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

    /* The odds of being sampled in the row after a sample inside it, over those right after leaving
     * it. It is 1 for code that alternates much faster than the period, whose II are all accidents.
     */
    double odds_ratio =
        within / entries * (entries - returns + PSEUDOCOUNT) / (returns + PSEUDOCOUNT);
    /* If run lengths were geometric, the runs of two samples or more, over the chance of
     * continuing, would be all the entries. Any others are short calls, of which the windows within
     * say nothing. Scattered short calls show as returns, and then the chance is taken as at least
     * a half. With no returns it may be small: every run may last about one window. */
    double scattered = fmin(1, (returns + PSEUDOCOUNT) / (share * entries + PSEUDOCOUNT));
    double continuing = fmax(scattered / 2, triples / fmax(within, 1));
    double explained = (within - triples + 1) / continuing / entries;
    mixing.trust = ramp(odds_ratio, ODDS_RATIO_RANGE) * ramp(explained, EXPLAINED_RANGE);
    /* Returns beyond chance are brief calls to other code, which the windows within hold too. */
    double brief_calls = fmax(0, returns / entries - share) / fmax(mixing.stay, DBL_MIN);
    /* Two separate calls a period apart give II, like one run, but seldom III. */
    double lacking_triples = unit_range(1 - triples / fmax(mixing.stay * within, DBL_MIN));
    double doubt =
        fmin(1, 1 / odds_ratio + brief_calls + lacking_triples * lacking_triples + EDGE_DOUBT);
    mixing.foreign = (1 - mixing.stay) * (1 - mixing.trust + mixing.trust * doubt);
    mixing.foreign = fmin(mixing.foreign, most_foreign(row, share));
    return mixing;
}

static double share_that_left(double stayed, double pairs) {
    return unit_range((pairs - stayed + PSEUDOCOUNT) / (pairs + PSEUDOCOUNT));
}

double td_skid_mixing(const TdRowSums *row) {
    const TdCellLayout *layout = row->layout;
    double samples = 0;
    double by_frequency = 0;
    double all = 0;
    for (size_t series = 0; series < layout->n_series; series++) {
        if (!layout->series[series].skids)
            continue;
        double own = (double)row->sound[layout->offsets[series]];
        all += (double)row->profile->sums[layout->series[series].first_event].readings;
        samples += own;
        by_frequency +=
            row->profile->events[layout->series[series].first_event].by_frequency ? own : 0;
    }
    if (samples == 0)
        return 0;
    const uint64_t *pairs = row->sound + layout->offsets[layout->n_series];
    /* Skid is shorter than a period, and than the gap between close samples of two events. So it
     * crosses the row's edge less often than either does. */
    double over_period = share_that_left((double)pairs[TD_PAIRS_REPEATED], samples);
    double over_gap =
        share_that_left((double)pairs[TD_PAIRS_CLOSE_REPEATED], (double)pairs[TD_PAIRS_CLOSE]);
    /* With -F the kernel sets each period from the code before it, and can lock onto a loop. Only
     * whole periods are evidence then, and the odds take the place of the share. */
    if (by_frequency > 0)
        return fmin(over_period / (1 - over_period), 1);
    return fmin(fmin(over_period, over_gap), most_foreign(row, samples / all));
}
