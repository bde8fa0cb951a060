#include "metrics/estimate/estimate.h"

#include "metrics/estimate/calibration.h"
#include "metrics/estimate/margins.h"
#include "metrics/estimate/resonance.h"
#include "profile/gaps.h"

#include <math.h>

/* The widest margins of an ok row. A node's is in points, and makes an error of 5 points four
 * standard deviations, which mixing's heavy tails call for. A metric's is relative. */
static const double NODE_TOLERANCE = 2.5;
static const double METRIC_TOLERANCE = 0.13;
/* The least margin of a node, in points: Intel's metrics register counts in steps of 0.4. */
static const double NODE_RESOLUTION = 0.25;
/* The margin of a row that may be wholly other code's, as a fraction of how much the quantity
 * differs between functions. These and the clearances are fitted to bench/traces' tuning programs.
 */
static const double SKID_FACTOR = 0.625;
static const double WINDOW_FACTOR = 0.75;

/* Clearances, in margins. A row with this share of the time needs 1. Smaller rows need more, up to
 * a limit, since there are more of them to be wrong about. Larger rows need less only if the margin
 * is mostly for skid, which is an upper bound. Any other bias needs the most, whatever the share.
 */
static const double SHARE_AT_ONE_MARGIN = 0.085;
static const double MOST_CLEARANCE = 1.7;
static const double LEAST_SKID_CLEARANCE = 0.4;

struct TdEstimator {
    TdRowSums row;
    TdTally *tally;
    bool raw;
    double windows;                  /* of the core's groups, in the whole recording */
    double *missing;                 /* room for each event */
    double *margins[TD_N_QUALITIES]; /* for each cause, then each quantity */
};

static void evaluate(TdEstimator *estimator) {
    TdRowSums *row = &estimator->row;
    td_evaluate_like(row, estimator->raw ? row->plain : row->sound, row->trust, row->counts,
                     row->values);
}

TdEstimator *td_estimator_new(const TdProfile *profile, TdTally *tally, TdBinding *binding,
                              bool raw) {
    TdEstimator *estimator = g_new0(TdEstimator, 1);
    TdRowSums *row = &estimator->row;
    td_row_sums_init(row, profile, td_tally_layout(tally), binding);
    estimator->tally = tally;
    estimator->raw = raw;
    estimator->missing = g_new(double, profile->n_events);
    for (TdQuality cause = 0; cause < TD_N_QUALITIES; cause++)
        estimator->margins[cause] = g_new0(double, row->info->n_quantities);
    for (size_t series = 0; series < profile->n_series; series++)
        if (td_uses_series(row, series, TD_METHOD_LEADER))
            estimator->windows +=
                (double)profile->sums[profile->series[series].first_event].readings;

    TdShape shape = td_tally_shape(tally);
    TdDimension by = shape.dimensions[shape.n_dimensions - 1];
    if (!raw)
        td_calibrate(row, td_profile_rows(profile, by == TD_BY_STACK ? TD_BY_FUNCTION : by),
                     estimator->windows);
    td_row_sums_gather(row, tally, &(uint32_t){TD_TALLY_ROOT}, 1);
    evaluate(estimator);
    for (size_t q = 0; q < row->info->n_quantities; q++)
        row->whole[q] = row->values[q];
    return estimator;
}

void td_estimator_free(TdEstimator *estimator) {
    td_row_sums_deinit(&estimator->row);
    for (TdQuality cause = 0; cause < TD_N_QUALITIES; cause++)
        g_free(estimator->margins[cause]);
    g_free(estimator->missing);
    g_free(estimator);
}

/* In the ticks of each series' clock. */
typedef struct {
    double own, all;     /* the row's, and the recording's */
    double unsound;      /* the row's in windows that ratios leave out */
    double least_within; /* the row's in windows within, of the group that has least */
    double unsampled;    /* the most that the recording's groups missed when tasks ended */
    size_t event;        /* one of those clocks */
} Time;

static Time measure_time(const TdRowSums *row) {
    Time time = {.least_within = INFINITY};
    for (size_t series = 0; series < row->layout->n_series; series++) {
        size_t clock = row->clocks[series];
        if (clock == 0)
            continue;
        time.event = row->layout->series[series].first_event + clock - 1;
        time.own += td_ticks(row, row->plain, series, TD_WINDOWS_ENDING);
        time.all += (double)row->profile->sums[time.event].total;
        time.unsound += td_ticks(row, td_block(row, TD_UNSOUND_BLOCK), series, TD_WINDOWS_ENDING);
        if (row->layout->series[series].method == TD_METHOD_LEADER) {
            time.least_within =
                fmin(time.least_within, td_ticks(row, row->sound, series, TD_WINDOWS_WITHIN));
            time.unsampled += td_most_unsampled(row->profile, time.event);
        }
    }
    time.least_within = isinf(time.least_within) ? 0 : time.least_within;
    time.own = fmax(time.own, 1);
    time.all = fmax(time.all, time.own);
    return time;
}

/* Counts that no sample holds are at best spread like the time, and at worst all in this row. The
 * row is charged the geometric mean of those two shares. */
static void allow_for_missing(TdEstimator *estimator, const Time *time, TdQuality cause) {
    const TdRowSums *row = &estimator->row;
    const TdProfile *profile = row->profile;
    double paused = td_paused_share(profile);
    for (size_t event = 0; event < profile->n_events; event++) {
        double most = cause == TD_QUALITY_THROTTLED
                          ? (double)profile->sums[event].total * paused / (1 - paused)
                          : td_most_unsampled(profile, event);
        bool applies = row->info->owns[event] && profile->events[event].method == TD_METHOD_EVENTS;
        estimator->missing[event] = applies ? most * sqrt(time->own / time->all) : 0;
    }
    td_add_missing_margins(row, estimator->missing, estimator->margins[cause]);
}

static void find_margins(TdEstimator *estimator, const TdWindowMixing *mixing, const Time *time) {
    const TdRowSums *row = &estimator->row;
    double **margins = estimator->margins;
    for (TdQuality cause = 0; cause < TD_N_QUALITIES; cause++)
        for (size_t q = 0; q < row->info->n_quantities; q++)
            margins[cause][q] = 0;
    td_add_noise_margins(row, margins[TD_QUALITY_THIN]);

    double foreign =
        estimator->raw ? fmin(1, 1 - mixing->stay + time->unsound / time->own) : mixing->foreign;
    double if_in_step = WINDOW_FACTOR * (1 - mixing->share);
    double mixed = fmax(WINDOW_FACTOR * foreign, SKID_FACTOR * td_skid_mixing(row));
    /* A row that is blended anyway is called so, since that is easier to act on. */
    if (if_in_step > 2 * mixed && td_may_be_in_step(row, mixing))
        td_add_mixing_margins(row, if_in_step, margins[TD_QUALITY_IN_STEP]);
    else
        td_add_mixing_margins(row, mixed, margins[TD_QUALITY_BLENDED]);

    /* A group misses all its events for the same time. That harms a ratio only if the code behaved
     * otherwise then, so it counts as mixing. */
    td_add_mixing_margins(row, WINDOW_FACTOR * time->unsampled / (time->all + time->unsampled),
                          margins[TD_QUALITY_SHORT_TASKS]);
    allow_for_missing(estimator, time, TD_QUALITY_SHORT_TASKS);
    allow_for_missing(estimator, time, TD_QUALITY_THROTTLED);
}

/* The root sum of squares of all causes, with the noise scaled. `chief` gets the largest. */
static double whole_margin(const TdEstimator *estimator, size_t q, double noise_scale,
                           TdQuality *chief) {
    double squares = 0;
    double largest = -1;
    for (TdQuality cause = TD_QUALITY_THIN; cause < TD_N_QUALITIES; cause++) {
        double margin = estimator->margins[cause][q] * (cause == TD_QUALITY_THIN ? noise_scale : 1);
        squares += margin * margin;
        if (margin > largest) {
            largest = margin;
            *chief = cause;
        }
    }
    return sqrt(squares);
}

/* The widest margin among the shallowest nodes decides. Without nodes the narrowest among the
 * ratios does, since a ratio of rare events is noisy in any row. */
static TdQuality judge_margins(const TdEstimator *estimator, double noise_scale) {
    const TdRowSums *row = &estimator->row;
    const TdBindingInfo *info = row->info;
    int level = info->n_nodes ? INT_MAX : 0;
    for (size_t q = 0; q < info->n_nodes; q++)
        level = MIN(level, info->quantities[q].level);
    double deciding = NAN; /* the margin over its tolerance */
    TdQuality quality = TD_QUALITY_OK;
    for (size_t q = 0; q < info->n_quantities; q++) {
        const TdQuantity *quantity = &info->quantities[q];
        if (quantity->level != level || quantity->whole_run_only ||
            quantity->unit == TD_UNIT_COUNT || !isfinite(row->whole[q]))
            continue;
        double usual = (fabs(row->values[q]) + fabs(row->whole[q])) / 2;
        TdQuality cause = TD_QUALITY_THIN;
        double excess = isfinite(usual) ? whole_margin(estimator, q, noise_scale, &cause) /
                                              (level ? NODE_TOLERANCE : METRIC_TOLERANCE * usual)
                                        : INFINITY;
        if (!isnan(excess) &&
            (isnan(deciding) || (level ? excess > deciding : excess < deciding))) {
            deciding = excess;
            quality = excess > 1 ? cause : TD_QUALITY_OK;
        }
    }
    return quality;
}

static TdQuality judge(const TdEstimator *estimator, const Time *time) {
    static const TdQuality by_flaw[TD_N_FLAWS] = {
        [TD_FLAW_START] = TD_QUALITY_THIN,     [TD_FLAW_THROTTLE] = TD_QUALITY_THROTTLED,
        [TD_FLAW_LOSS] = TD_QUALITY_LOST,      [TD_FLAW_RESET] = TD_QUALITY_LOST,
        [TD_FLAW_SWITCH] = TD_QUALITY_BLENDED,
    };
    const TdRowSums *row = &estimator->row;
    double sound = 0;
    double all = 0;
    for (size_t series = 0; series < row->layout->n_series; series++) {
        sound += row->clocks[series] ? (double)row->sound[row->layout->offsets[series]] : 0;
        all += row->clocks[series] ? (double)row->plain[row->layout->offsets[series]] : 0;
    }
    if (all < TD_FEWEST_SAMPLES)
        return TD_QUALITY_THIN;
    /* The finite population correction. Windows within were counted whole, so their variation would
     * show in another run, but is no error in this one. */
    double noise_scale = sqrt(fmax(0, 1 - time->least_within / time->own));
    TdQuality quality =
        sound < TD_FEWEST_SAMPLES ? TD_QUALITY_THIN : judge_margins(estimator, noise_scale);
    return quality == TD_QUALITY_THIN && time->unsound > time->own / 2
               ? by_flaw[td_chief_flaw(row->profile, time->event)]
               : quality;
}

TdQuality td_estimate(TdEstimator *estimator, const uint32_t *keys, size_t n_keys,
                      TdInterval *intervals) {
    TdRowSums *row = &estimator->row;
    td_row_sums_gather(row, estimator->tally, keys, n_keys);
    TdWindowMixing mixing = td_window_mixing(row, estimator->windows);
    row->trust = estimator->raw ? 0 : mixing.trust;
    evaluate(estimator);
    Time time = measure_time(row);
    find_margins(estimator, &mixing, &time);
    for (size_t q = 0; q < row->info->n_quantities; q++) {
        TdQuality chief = TD_QUALITY_OK;
        double margin = whole_margin(estimator, q, 1, &chief);
        double least = chief == TD_QUALITY_THIN                             ? 1
                       : chief == TD_QUALITY_BLENDED && mixing.samples == 0 ? LEAST_SKID_CLEARANCE
                                                                            : MOST_CLEARANCE;
        double clearance = CLAMP(SHARE_AT_ONE_MARGIN * time.all / time.own, least, MOST_CLEARANCE);
        if (q < row->info->n_nodes && margin > 0)
            margin = hypot(margin, NODE_RESOLUTION);
        intervals[q] = (TdInterval){row->values[q], row->values[q] - margin,
                                    row->values[q] + margin, clearance * margin};
    }
    return judge(estimator, &time);
}
