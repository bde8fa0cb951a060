#include "metrics/estimate/line.h"

#include <math.h>

/* Standard deviations of the model's own error: in the key's part of an edge window, and
 * in what the foreign time within is made of. Each shrinks with `ends`, as the signal does. */
static const double EDGE_ERROR = 0.05;

static const double FOREIGN_ERROR = 0.2;
/* The variance among single windows to expect until blocks show it. */
static const double PURE_SCATTER = 0.01;
static const double MIXED_SCATTER = 0.1;
static const double LATER_SCATTER = 0.4;
/* Misfit has Student's tails, so that one odd key does not decide for all. */
static const double MISFIT_FREEDOM = 8;
static const double MOST_DIRECTIONS = 3;

enum {
    INSIDE,
    EDGE,
    SURROUNDINGS,
    PROGRAM,
    N_POINTS
};

typedef struct {
    TdByKind weights;
    double part;       /* the key's part of such windows */
    double part_noise; /* its variance */
    double off_line;   /* the variance of other error in the model */
    double noise;      /* of the rates */
    double precision;  /* all three together */
} Point;

/* Later windows hold the key by chance, and by what is left of its persistence in their middle. A
 * rhythm can leave any amount, which samples at one lag do not tell. */
static void place_surroundings(const TdPattern *pattern, Point *point) {
    double others = 1 - pattern->chance;
    double seen = (pattern->far_stay - pattern->chance) / others;
    double most = fmax(0, pattern->persistence);
    double left = CLAMP(seen, 0, most);
    point->part = pattern->chance + others * fmin(most, pow(left, (TD_FAR_LAG - 0.5) / TD_FAR_LAG));
    point->part_noise = td_square(others * (seen - left));
}

/* The whole program has next to no noise, but stands for the key's surroundings only as far as it
 * agrees with them. */
static Point program_point(const TdEvidence *evidence, const TdPattern *pattern,
                           const Point *surroundings) {
    Point point = {.weights = {{[TD_ANY] = 1}}, .part = evidence->share, .noise = INFINITY};
    if (pattern->local || isinf(surroundings->noise))
        return point;
    double gap = td_difference(evidence, td_add_scaled(point.weights, -1, surroundings->weights));
    point.noise = 0;
    point.off_line =
        surroundings->off_line + fmax(surroundings->noise / 10, gap - 1.5 * surroundings->noise);
    return point;
}

static void place_points(const TdEvidence *evidence, const TdPattern *pattern, double ends,
                         double asymmetry, double foreign, Point *points) {

    double by_chance = fmin(1, pattern->chance / fmax(pattern->stay, DBL_MIN));
    points[INSIDE] = (Point){
        .weights = {{[TD_WITHIN] = 1}},
        .part = 1 - foreign,
        .off_line = td_square(FOREIGN_ERROR * ends * foreign),
        .noise = td_cautious_noise(evidence, TD_WITHIN, PURE_SCATTER + MIXED_SCATTER * by_chance),
    };
    points[EDGE] = (Point){
        .weights = TD_EDGE_WEIGHTS,
        .part = pattern->chance + ends / 2 * (1 - 2 * pattern->chance),
        .part_noise = td_square(EDGE_ERROR * ends),
        .off_line = asymmetry,
        .noise = (td_cautious_noise(evidence, TD_ENTERING, TD_USUAL_EDGE_SCATTER) +
                  td_cautious_noise(evidence, TD_LEAVING, TD_USUAL_EDGE_SCATTER)) /
                 4,
    };
    points[SURROUNDINGS] = (Point){
        .weights = {{[TD_LATER] = 1}},
        .off_line = asymmetry,
        .noise = td_cautious_noise(evidence, TD_LATER, LATER_SCATTER),
    };
    place_surroundings(pattern, &points[SURROUNDINGS]);
    points[PROGRAM] = program_point(evidence, pattern, &points[SURROUNDINGS]);

    double span = fmax(0.05, points[INSIDE].part - points[EDGE].part);
    double difference = fmin(2 * TD_USUAL_DIFFERENCE, pattern->contrast / (span * span));
    for (size_t i = 0; i < N_POINTS; i++)
        points[i].precision =
            1 / (points[i].noise + points[i].part_noise * difference + points[i].off_line);
}

/* Weighted least squares, with the slope drawn towards zero as far as functions usually differ.
 * Sums go over pairs of points, which keeps their digits when one point is exact. */
static void regress(const TdEvidence *evidence, const Point *points, TdLine *line) {
    double precision = 0;
    for (size_t i = 0; i < N_POINTS; i++)
        precision += points[i].precision;
    double information = 1 / TD_USUAL_DIFFERENCE;
    double variation = 0;
    double shortfall = 0; /* from the points' mean part to the whole */
    double leverage[N_POINTS] = {0};
    for (size_t i = 0; i < N_POINTS; i++) {
        shortfall += (1 - points[i].part) * points[i].precision / precision;
        for (size_t j = 0; j < i; j++) {
            double weight = points[i].precision / precision * points[j].precision;
            double span = points[i].part - points[j].part;
            TdByKind rise = td_add_scaled(points[i].weights, -1, points[j].weights);
            information += weight * span * span;
            variation += weight * td_difference(evidence, rise);
            leverage[i] += weight * span;
            leverage[j] -= weight * span;
        }
    }
    double reach = 0;
    double volume = information * precision;
    for (size_t i = 0; i < N_POINTS; i++) {
        double weight = points[i].precision / precision + shortfall * leverage[i] / information;
        line->weights = td_add_scaled(line->weights, weight, points[i].weights);
        line->slope = td_add_scaled(line->slope, leverage[i] / information, points[i].weights);
        line->unseen += weight * weight * points[i].off_line;
        line->doubt += weight * weight * points[i].part_noise;
        reach += weight * points[i].part;
        volume /= points[i].precision > 0 ? points[i].precision : 1;
    }
    double difference = td_difference(evidence, line->slope);
    double misfit = fmax(0, variation - information * difference);
    line->doubt *= difference;
    line->unseen += td_square(1 - reach) * TD_USUAL_DIFFERENCE;
    line->log_likelihood = -fmin(evidence->n_varying, MOST_DIRECTIONS) / 2 *
                           (log(volume) + (MISFIT_FREEDOM + 1) * log1p(misfit / MISFIT_FREEDOM));
}

static double edge_misfit(const TdEvidence *evidence, const Point *points) {
    double span = points[INSIDE].part - points[SURROUNDINGS].part;
    if (span < 0.1)
        return 0;
    double inside = (points[EDGE].part - points[SURROUNDINGS].part) / span;
    TdByKind gap = td_add_scaled(points[EDGE].weights, -inside, points[INSIDE].weights);
    gap = td_add_scaled(gap, inside - 1, points[SURROUNDINGS].weights);
    double error = 1 / points[EDGE].precision - points[EDGE].off_line +
                   td_square(inside) * points[INSIDE].noise +
                   td_square(1 - inside) * points[SURROUNDINGS].noise;
    return fmax(0, td_difference(evidence, gap) - 2 * error);
}

/* Time between the ends of a window brings chance returns with it, so few windows within mean
 * little such time. */
static double room_likelihood(const TdEvidence *evidence, const TdPattern *pattern, double ends) {
    double needed = evidence->samples * (1 - pattern->stay) * pattern->chance * (1 - ends) /
                    (1 - pattern->chance);
    double lacking = needed - evidence->windows.of[TD_WITHIN];
    if (lacking <= 0)
        return 0;
    double relative_noise = pattern->chance_noise / td_square(pattern->chance) + 0.002;
    return -td_square(lacking) / (needed + needed * needed * relative_noise) / 2;
}

double td_scatter_likelihood(double predicted, double observed, double impure, double noise) {
    if (predicted <= observed || impure <= 0)
        return 0;
    double excess = log(predicted / (observed + DBL_MIN));
    /* A few impure windows may all be absent. */
    return -fmin(impure, excess * excess / (noise + 3 / impure)) / 2;
}

TdLine td_fit_line(const TdEvidence *evidence, const TdPattern *pattern, double ends,
                   double asymmetry) {
    double others = 1 - pattern->chance;
    double returned =
        (1 - pattern->stay) * pattern->chance / fmax(pattern->stay, 0.5 / evidence->samples);
    TdLine line = {.foreign = fmin(others, returned * (1 - ends))};
    Point points[N_POINTS];
    place_points(evidence, pattern, ends, asymmetry, line.foreign, points);
    regress(evidence, points, &line);
    line.edge_misfit = edge_misfit(evidence, points);
    line.log_likelihood += room_likelihood(evidence, pattern, ends);

    double difference = td_difference(evidence, line.slope);
    line.impure = evidence->windows.of[TD_WITHIN] * line.foreign / (1 - ends / 2);
    line.own_scatter = line.foreign * fmax(0, others - returned) * (1 - ends) * difference;
    line.scatter_factor = line.foreign * ends / others;
    /* The functions around vary at least as much as this one differs from the rest. */
    double least = line.own_scatter + line.scatter_factor * pattern->chance * others * difference;
    double freedom = td_within_freedom(evidence);
    if (freedom >= 4)
        line.log_likelihood += td_scatter_likelihood(least, td_scatter(evidence, TD_WITHIN),
                                                     line.impure, 2 / freedom + 0.16);
    return line;
}
