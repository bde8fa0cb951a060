#include "metrics/estimate/habits.h"

#include <math.h>

/* A shape raises the end runs' part under exponential lengths to a power: 0 for fixed lengths,
 * about 2 for heavy tails, and more for runs too short to show any persistence. */
static const struct {
    double power, prior;
} SHAPES[TD_N_SHAPES] = {
    {0, 0.12},    {0.03, 0.03}, {0.08, 0.03}, {0.16, 0.03}, {0.26, 0.02}, {0.38, 0.025},
    {0.5, 0.035}, {0.64, 0.05}, {0.8, 0.06},  {0.95, 0.07}, {1.1, 0.07},  {1.3, 0.07},
    {1.5, 0.06},  {1.75, 0.05}, {2, 0.04},    {2.35, 0.03}, {2.7, 0.025}, {3.1, 0.02},
    {3.6, 0.02},  {4.3, 0.025}, {5.5, 0.03},  {7, 0.025},   {10, 0.025},  {14, 0.04},
};

/* Persistence below this is lost in noise, and says no more about the runs' lengths. */
static const double LEAST_PERSISTENCE = 0.05;
static const double AMPLE_PERSISTENCE = 0.3;
/* Keys are alike, but not the same: this tempers what they say together, and leaves a part of the
 * prior for any that differs. */
static const double KINSHIP = 0.6;
static const double DISSENT = 0.02;
/* The odds that functions' own variation adds much to the scatter that mixing makes. */
static const double OWN_VARIATION = 0.05;

/* The part of a window with a switch that belongs to its end runs, if lengths are exponential. */
static double exponential_ends(double persistence) {
    double pure = CLAMP(persistence, LEAST_PERSISTENCE, 0.9999);
    return 2 * ((1 - pure) / -log(pure) - pure) / (1 - pure);
}

void td_fit_shapes(const TdHabits *habits, const TdEvidence *evidence, const TdPattern *pattern,
                   TdLine *lines) {
    double ends = exponential_ends(
        td_likely_persistence(pattern, pattern->persistence, habits->norms.persistence));
    double asymmetry = fmax(habits->asymmetry, pattern->asymmetry);
    for (size_t shape = 0; shape < TD_N_SHAPES; shape++)
        lines[shape] = td_fit_line(evidence, pattern, pow(ends, SHAPES[shape].power), asymmetry);
}

void td_normalise_shapes(double *shapes) {
    double most = -INFINITY;
    double sum = 0;
    for (size_t shape = 0; shape < TD_N_SHAPES; shape++)
        most = fmax(most, shapes[shape]);
    for (size_t shape = 0; shape < TD_N_SHAPES; shape++) {
        shapes[shape] = exp(shapes[shape] - most);
        sum += shapes[shape];
    }
    for (size_t shape = 0; shape < TD_N_SHAPES; shape++)
        shapes[shape] /= sum;
}

static void average_patterns(TdHabits *habits, const TdEvidence *evidence, size_t n_keys) {
    double n_spread = 0;
    double exits = 0;
    double switching = 0;
    TdNorms *norms = &habits->norms;
    for (size_t key = 0; key < n_keys; key++) {
        TdPattern pattern = td_read_pattern(&evidence[key]);
        habits->asymmetry += pattern.exits * pattern.asymmetry;
        exits += pattern.exits;
        if (!pattern.local) {
            norms->persistence += fmin(AMPLE_PERSISTENCE, pattern.persistence + pattern.chance / 2);
            n_spread++;
        }
        if (td_switches_often(&evidence[key], &pattern)) {
            norms->activity += evidence[key].share * td_activity(&evidence[key], &pattern);
            switching += evidence[key].share;
            norms->lasting_share += pattern.persistence > 0.5 ? evidence[key].share : 0;
        }
    }
    habits->asymmetry = fmax(0, habits->asymmetry / fmax(1, exits));
    norms->persistence /= fmax(1, n_spread);
    norms->activity /= fmax(DBL_MIN, switching);
}

/* Sums over the keys that show no persistence, weighted by their samples. For these only the
 * scatter of windows within tells how short the runs are: it must match how much the keys differ.
 */
typedef struct {
    double samples, observed, noise;
    double difference[TD_N_SHAPES], own[TD_N_SHAPES], factor[TD_N_SHAPES], impure[TD_N_SHAPES];
} Scatter;

static void add_scatter(Scatter *scatter, const TdEvidence *evidence, const TdPattern *pattern,
                        const TdLine *lines) {
    double freedom = td_within_freedom(evidence);
    double fleeting = exp(-td_square(fmax(0, pattern->persistence) / (2 * LEAST_PERSISTENCE)));
    if (freedom < 2 || fleeting < 0.1)
        return;
    double weight = fleeting * evidence->samples;
    double observed = weight * td_scatter(evidence, TD_WITHIN);
    scatter->samples += weight;
    scatter->observed += observed;
    scatter->noise += 2 * observed * observed / freedom;
    for (size_t shape = 0; shape < TD_N_SHAPES; shape++) {
        scatter->difference[shape] +=
            weight * td_square(1 - pattern->chance) * td_difference(evidence, lines[shape].slope);
        scatter->own[shape] += weight * lines[shape].own_scatter;
        scatter->factor[shape] += weight * lines[shape].scatter_factor;
        scatter->impure[shape] += fleeting * lines[shape].impure;
    }
}

static double scatter_likelihood(const Scatter *scatter, size_t shape) {
    if (scatter->observed <= 0)
        return 0;
    double predicted = scatter->own[shape] +
                       scatter->factor[shape] * scatter->difference[shape] / scatter->samples;
    double noise = scatter->noise / td_square(scatter->observed) + 0.02;
    double gap = log((predicted + DBL_MIN) / scatter->observed);
    return td_scatter_likelihood(predicted, scatter->observed, scatter->impure[shape], noise) +
           log(OWN_VARIATION + exp(-gap * gap / noise / 2));
}

TdHabits td_learn_habits(const TdEvidence *evidence, size_t n_keys) {
    TdHabits habits = {.norms.brief_share = 1};
    average_patterns(&habits, evidence, n_keys);

    Scatter scatter = {0};
    for (size_t key = 0; key < n_keys; key++) {
        TdPattern pattern = td_read_pattern(&evidence[key]);
        TdLine lines[TD_N_SHAPES];
        td_fit_shapes(&habits, &evidence[key], &pattern, lines);
        add_scatter(&scatter, &evidence[key], &pattern, lines);
        habits.norms.brief_share -=
            evidence[key].share * (1 - td_brevity(&evidence[key], &pattern, &habits.norms));
        for (size_t shape = 0; shape < TD_N_SHAPES; shape++)
            habits.shapes[shape] += lines[shape].log_likelihood;
    }
    for (size_t shape = 0; shape < TD_N_SHAPES; shape++)
        habits.shapes[shape] =
            log(SHAPES[shape].prior) +
            KINSHIP * (habits.shapes[shape] + scatter_likelihood(&scatter, shape));
    td_normalise_shapes(habits.shapes);
    for (size_t shape = 0; shape < TD_N_SHAPES; shape++)
        habits.shapes[shape] += DISSENT * SHAPES[shape].prior;
    return habits;
}
