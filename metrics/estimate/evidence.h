/* What one series' windows say about one key: the rates in each kind of window, their noise, and
 * how often samples stay in the key or come back to it. */
#pragma once

#include "profile/tally/sums.h"

/* Fewer samples than this are too few, whatever they hold. */
enum {
    TD_FEWEST_SAMPLES = 30
};

/* Differences of rates are relative to the event's scale, and their squares are averaged over the
 * events that vary. This is the square of the difference to expect between two functions. */
#define TD_USUAL_DIFFERENCE 1.0

typedef enum {
    TD_WITHIN,    /* began and ended in the key */
    TD_ENTERING,  /* only ended in it */
    TD_LEAVING,   /* only began in it */
    TD_LATER,     /* came a few samples after it, and so shows its surroundings */
    TD_RETURNING, /* entered right after one that left; its noise means nothing */
    TD_ANY,       /* every window of the tally */
    TD_N_KINDS,
} TdKind;

/* A number for each kind of window. As weights, they make one rate of the kinds' rates. */
typedef struct {
    double of[TD_N_KINDS];
} TdByKind;

typedef struct {
    TdByKind windows;
    TdByKind sizes;                          /* their time, by the series' clock */
    TdByKind blocks;                         /* how many equal blocks they are worth */
    TdByKind noise;                          /* the variance of their rates */
    double products[TD_N_KINDS][TD_N_KINDS]; /* of the kinds' differences from the plain rates */
    double n_varying;                        /* events */
    double samples;                          /* sound windows that ended in the key */
    double share;                            /* their part of all the series' sound windows */
    double far_matches;                      /* later windows that ended in the key again */
} TdEvidence;

/* One series of a tally, and its rates in the key last measured, per tick of its clock. */
typedef struct {
    const TdSeries *series;
    size_t offset, width; /* its place in a cell, and a cell's width */
    size_t clock;         /* the word of a class that measures time: 0 for the window count */
    double n_windows;     /* sound ones, in the whole tally */
    double *usual;        /* the part of `rates` for any window */
    double *scales;       /* for each event: the size of a large difference; 0 if nothing varies */
    double *trust;        /* for each event, from 0 to 1: its weight in evidence */
    double *rates;        /* by kind, then event */
    double *residuals;    /* each block's part in their errors: by kind, block, then event */
} TdRates;

/* `whole` is what the root gathers. The first of the series' events that `weighs` is its clock. */
void td_rates_init(TdRates *rates, const TdCellLayout *layout, size_t series, const bool *weighs,
                   const uint64_t *whole);
void td_rates_clear(TdRates *rates);

/* One of the series' words, summed over the sound blocks of `cells`, or over all. */
double td_sound_word(const TdRates *rates, const uint64_t *cells, size_t word);
double td_plain_word(const TdRates *rates, const uint64_t *cells, size_t word);

/* Fills `rates` from what a key gathers. */
TdEvidence td_rates_measure(TdRates *rates, const uint64_t *cells);

/* Takes weight from the events that differ little between these keys, for how much they scatter. A
 * rare event would otherwise drown what the others show. `keys` are what each gathers. */
void td_rates_weigh_events(TdRates *rates, const uint64_t *const *keys, size_t n_keys);

static inline double td_square(double x) {
    return x * x;
}

/* One event's rate in a weighted sum of the kinds last measured. */
double td_weigh(const TdRates *rates, TdByKind weights, size_t event);

/* a + factor * b */
TdByKind td_add_scaled(TdByKind a, double factor, TdByKind b);

/* The weights that give the plain rates of sound windows. */
TdByKind td_plain_weights(const TdEvidence *evidence);

/* For weights that sum to zero: the product of two differences, and the square of one. */
double td_product(const TdEvidence *evidence, TdByKind a, TdByKind b);
double td_difference(const TdEvidence *evidence, TdByKind weights);

/* Whether windows of a kind agree to the last digit, which they would not by chance. */
bool td_all_alike(const TdEvidence *evidence, TdKind kind);

/* The variance of a kind's rates, drawn towards that of windows with variance `usual` where it has
 * few blocks. Infinite if there are no such windows. */
double td_cautious_noise(const TdEvidence *evidence, TdKind kind, double usual);

/* The variance among single windows of a kind, were they independent. */
double td_scatter(const TdEvidence *evidence, TdKind kind);

/* Degrees of freedom in the noise of the windows within. */
double td_within_freedom(const TdEvidence *evidence);
