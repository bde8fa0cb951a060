#include "metrics/estimate/evidence.h"

#include <math.h>
#include <string.h>

/* An event varies if its differences reach this part of the most varied event's, in variance. */
static const double VARYING = 0.02;
/* Below this relative variance, all windows near a key have the same rates, which cannot blend. */
static const double STEADY = 1e-6;
/* Scatter below this is the rounding of counts. */
static const double ROUNDING = 1e-8;
/* An event's signal is its variance between keys over that among one key's windows. It has its full
 * weight if that is a fair part of the best event's; or, where none has any, if its scatter is
 * fair. */
static const double FAINTEST_SIGNAL = 0.02;
static const double AMPLE_SIGNAL = 2;
static const double FAIR_SIGNAL = 0.1;
static const double FAIR_SCATTER = 0.25;

double td_sound_word(const TdRates *rates, const uint64_t *cells, size_t word) {
    uint64_t total = 0;
    for (size_t block = 0; block < TD_N_BLOCKS; block++)
        total += cells[block * rates->width + rates->offset + word];
    return (double)total;
}

double td_plain_word(const TdRates *rates, const uint64_t *cells, size_t word) {
    return td_sound_word(rates, cells, word) +
           (double)cells[TD_UNSOUND_BLOCK * rates->width + rates->offset + word];
}

void td_rates_init(TdRates *rates, const TdCellLayout *layout, size_t series, const bool *weighs,
                   const uint64_t *whole) {
    const TdSeries *own = &layout->series[series];
    size_t n = own->n_events;
    *rates = (TdRates){
        .series = own,
        .offset = layout->offsets[series],
        .width = layout->width,

        .scales = g_new0(double, n),
        .trust = g_new0(double, n),
        .rates = g_new0(double, (n * TD_N_KINDS)),
        .residuals = g_new0(double, (n * TD_N_KINDS * TD_N_BLOCKS)),
    };
    for (size_t e = 0; e < n && rates->clock == 0; e++)
        if (weighs[own->first_event + e] && td_sound_word(rates, whole, 1 + e) > 0)
            rates->clock = 1 + e;
    rates->usual = rates->rates + TD_ANY * n;
    rates->n_windows = td_sound_word(rates, whole, 0);
    for (size_t e = 0; e < n; e++) {
        rates->usual[e] =
            td_sound_word(rates, whole, 1 + e) / fmax(1, td_sound_word(rates, whole, rates->clock));
        rates->trust[e] = 1;
    }
}

void td_rates_clear(TdRates *rates) {

    g_free(rates->scales);
    g_free(rates->trust);
    g_free(rates->rates);
    g_free(rates->residuals);
}

/* In a deep tally a window's classes may lie in different blocks, so a block's difference can be
 * negative. */
static double kind_word(const TdRates *rates, const uint64_t *cell, TdKind kind, size_t word) {
    static const TdWindowClass classes[TD_ANY] = {TD_WINDOWS_WITHIN, TD_WINDOWS_ENDING,
                                                  TD_WINDOWS_STARTING, TD_WINDOWS_LATER,
                                                  TD_WINDOWS_RETURNING};
    const uint64_t *sums = cell + rates->offset + word;
    uint64_t value = sums[td_class_offset(rates->series, classes[kind])];
    if (kind == TD_ENTERING || kind == TD_LEAVING)
        value -= sums[td_class_offset(rates->series, TD_WINDOWS_WITHIN)];
    return (double)(int64_t)value;
}

static void measure_kind(TdRates *rates, const uint64_t *cells, TdKind kind, TdEvidence *evidence) {
    size_t n = rates->series->n_events;
    double *rate = rates->rates + kind * n;
    double *residuals = rates->residuals + n * kind * TD_N_BLOCKS;
    double sizes[TD_N_BLOCKS];
    double windows = 0;
    double size = 0;
    double magnitude = 0;
    double squares = 0;
    memset(rate, 0, n * sizeof *rate);
    for (size_t block = 0; block < TD_N_BLOCKS; block++) {
        const uint64_t *cell = cells + block * rates->width;
        sizes[block] = kind_word(rates, cell, kind, rates->clock);
        windows += kind_word(rates, cell, kind, 0);
        size += sizes[block];
        magnitude += fabs(sizes[block]);
        squares += sizes[block] * sizes[block];
        for (size_t e = 0; e < n; e++) {
            residuals[block * n + e] = kind_word(rates, cell, kind, 1 + e);
            rate[e] += residuals[block * n + e];
        }
    }
    if (windows <= 0 || size <= 0) {
        memset(rate, 0, n * sizeof *rate);
        memset(residuals, 0, n * TD_N_BLOCKS * sizeof *residuals);
        return;
    }
    double blocks = magnitude * magnitude / squares;
    /* Residuals are smaller than errors, as the rate was fitted to them. */
    double scale = sqrt(blocks / fmax(blocks - 1, 0.25)) / size;
    for (size_t e = 0; e < n; e++)
        rate[e] /= size;
    for (size_t block = 0; block < TD_N_BLOCKS; block++)
        for (size_t e = 0; e < n; e++)
            residuals[block * n + e] = (residuals[block * n + e] - sizes[block] * rate[e]) * scale;
    evidence->windows.of[kind] = windows;
    evidence->sizes.of[kind] = size;
    evidence->blocks.of[kind] = fmin(blocks, windows);
}

double td_weigh(const TdRates *rates, TdByKind weights, size_t event) {
    double rate = 0;
    for (TdKind kind = 0; kind < TD_N_KINDS; kind++)
        rate += weights.of[kind] * rates->rates[(size_t)kind * rates->series->n_events + event];
    return rate;
}

static double rate_noise(const TdRates *rates, TdKind kind, size_t event) {
    size_t n = rates->series->n_events;
    const double *residuals = rates->residuals + n * kind * TD_N_BLOCKS + event;
    double noise = 0;
    for (size_t block = 0; block < TD_N_BLOCKS; block++)
        noise += td_square(residuals[block * n]);
    return noise;
}

/* Adds one event's differences and noise to the evidence, and gives their size. Adds that and the
 * scatter of its windows to `unrest`. */
static double add_event(TdRates *rates, size_t event, TdEvidence *evidence, double *unrest) {
    double plain = td_weigh(rates, td_plain_weights(evidence), event);
    double scale = (plain + rates->usual[event]) / 2;
    rates->scales[event] = 0;
    if (scale <= 0 || 1 + event == rates->clock)
        return 0;

    double trust = rates->trust[event];
    double differences[TD_N_KINDS];
    double variation = 0;
    double scatter = 0;
    for (TdKind kind = 0; kind < TD_N_KINDS; kind++) {
        double rate = rates->rates[(size_t)kind * rates->series->n_events + event];
        differences[kind] = evidence->windows.of[kind] > 0 ? (rate - plain) / scale : 0;
        if (kind >= TD_RETURNING)
            continue;
        double noise = rate_noise(rates, kind, event) / (scale * scale);
        evidence->noise.of[kind] += trust * noise;
        variation += td_square(differences[kind]) + noise;
        scatter += noise * evidence->windows.of[kind];
    }
    for (TdKind a = 0; a < TD_N_KINDS; a++)
        for (TdKind b = 0; b < TD_N_KINDS; b++)
            evidence->products[a][b] += trust * differences[a] * differences[b];
    rates->scales[event] = scale;
    *unrest += variation + scatter;
    return trust * variation;
}

static void compare_kinds(TdRates *rates, TdEvidence *evidence) {
    size_t n = rates->series->n_events;
    g_autofree double *variations = g_new(double, n);
    double most = 0;
    double unrest = 0;
    for (size_t e = 0; e < n; e++) {
        variations[e] = add_event(rates, e, evidence, &unrest);
        most = fmax(most, variations[e]);
    }
    for (size_t e = 0; e < n; e++) {
        evidence->n_varying += variations[e] >= VARYING * most;
        if (evidence->samples >= TD_FEWEST_SAMPLES)
            rates->scales[e] *= fmin(1, unrest / STEADY);
    }
    evidence->n_varying = fmax(1, evidence->n_varying);
    for (TdKind a = 0; a < TD_N_KINDS; a++) {
        evidence->noise.of[a] /= evidence->n_varying;
        for (TdKind b = 0; b < TD_N_KINDS; b++)
            evidence->products[a][b] /= evidence->n_varying;
    }
}

TdEvidence td_rates_measure(TdRates *rates, const uint64_t *cells) {
    TdEvidence evidence = {0};
    for (TdKind kind = 0; kind < TD_ANY; kind++)
        measure_kind(rates, cells, kind, &evidence);
    evidence.windows.of[TD_ANY] = rates->n_windows;
    evidence.blocks.of[TD_ANY] = TD_N_BLOCKS;
    const double *windows = evidence.windows.of;
    evidence.samples = windows[TD_WITHIN] + windows[TD_ENTERING];
    evidence.share = fmin(1, evidence.samples / fmax(1, rates->n_windows));
    evidence.far_matches =
        fmin(td_sound_word(rates, cells, td_far_matches_offset(rates->series)), windows[TD_LATER]);
    compare_kinds(rates, &evidence);
    return evidence;
}

/* One event's variances, summed over the samples of several keys. */
typedef struct {
    double samples, between, within;
} Signal;

static void add_signals(const TdRates *rates, const TdEvidence *evidence, Signal *signals) {
    const double *windows = evidence->windows.of;
    /* Samples that keep step with runs can leave a key out of all the windows that end in it. */
    TdByKind touching = td_plain_weights(evidence);
    if (windows[TD_LEAVING] > 0) {
        touching.of[TD_ENTERING] /= 2;
        touching.of[TD_LEAVING] = touching.of[TD_ENTERING];
    }
    TdKind purest = evidence->blocks.of[TD_WITHIN] >= TD_N_BLOCKS / 4.0 ? TD_WITHIN : TD_ENTERING;
    for (size_t e = 0; e < rates->series->n_events; e++) {
        double scatter = rate_noise(rates, purest, e) * windows[purest];
        double gap = td_weigh(rates, touching, e) - rates->usual[e];
        signals[e].samples += evidence->samples;
        signals[e].between += evidence->samples * gap * gap - scatter;
        signals[e].within += evidence->samples * scatter;
    }
}

void td_rates_weigh_events(TdRates *rates, const uint64_t *const *keys, size_t n_keys) {
    size_t n = rates->series->n_events;
    g_autofree Signal *signals = g_new0(Signal, n);
    for (size_t key = 0; key < n_keys; key++) {
        TdEvidence evidence = td_rates_measure(rates, keys[key]);
        add_signals(rates, &evidence, signals);
    }
    double best = 0;
    for (size_t e = 0; e < n; e++)
        if (signals[e].within > 0)
            best = fmax(best, fmin(signals[e].between / signals[e].within, AMPLE_SIGNAL));
    for (size_t e = 0; e < n; e++) {
        const Signal *signal = &signals[e];
        double due = best >= FAINTEST_SIGNAL
                         ? signal->between / (FAIR_SIGNAL * best)
                         : FAIR_SCATTER * signal->samples * td_square(rates->usual[e]);
        if (signal->within > 0)
            rates->trust[e] = td_square(CLAMP(due / signal->within, 0, 1));
    }
}

TdByKind td_add_scaled(TdByKind a, double factor, TdByKind b) {
    for (TdKind kind = 0; kind < TD_N_KINDS; kind++)
        a.of[kind] += factor * b.of[kind];
    return a;
}

TdByKind td_plain_weights(const TdEvidence *evidence) {
    const double *sizes = evidence->sizes.of;
    double size = fmax(1, sizes[TD_WITHIN] + sizes[TD_ENTERING]);
    return (TdByKind){
        {[TD_WITHIN] = sizes[TD_WITHIN] / size, [TD_ENTERING] = sizes[TD_ENTERING] / size}};
}

double td_product(const TdEvidence *evidence, TdByKind a, TdByKind b) {
    double product = 0;
    for (TdKind i = 0; i < TD_N_KINDS; i++)
        for (TdKind j = 0; j < TD_N_KINDS; j++)
            product += a.of[i] * evidence->products[i][j] * b.of[j];
    return product;
}

double td_difference(const TdEvidence *evidence, TdByKind weights) {
    return fmax(0, td_product(evidence, weights, weights));
}

bool td_all_alike(const TdEvidence *evidence, TdKind kind) {
    return evidence->blocks.of[kind] >= 1.5 && evidence->windows.of[kind] >= 4 &&
           td_scatter(evidence, kind) < ROUNDING;
}

double td_cautious_noise(const TdEvidence *evidence, TdKind kind, double usual) {
    double windows = evidence->windows.of[kind];
    if (windows == 0)
        return INFINITY;
    if (td_all_alike(evidence, kind))
        return ROUNDING / windows;
    double freedom = evidence->blocks.of[kind] - 1;
    return (freedom * evidence->noise.of[kind] + usual / windows) / (freedom + 1);
}

double td_scatter(const TdEvidence *evidence, TdKind kind) {
    return evidence->noise.of[kind] * evidence->windows.of[kind];
}

double td_within_freedom(const TdEvidence *evidence) {
    /* Events rise and fall together, so more than two add little. */
    return fmax(0, evidence->blocks.of[TD_WITHIN] - 1) * fmin(evidence->n_varying, 2);
}
