#include "metrics/estimate/pattern.h"

#include <math.h>

static const double LOCAL_FACTOR = 1.3;
/* The part of switching windows that hold just one switch, when runs last about a window. */
static const double SINGLE_SWITCHES = 0.7;

/* From 0 for a gap within its noise, to 1 for one well beyond. */
static double significance(double gap, double noise) {
    return td_square(gap * gap / (gap * gap + 2 * noise + DBL_MIN));
}

/* Staying takes persistence or chance. Coming straight back takes chance alone, which tells the two
 * apart without assuming that the program mixes its functions evenly. */
static void split_stay(const TdEvidence *evidence, TdPattern *pattern) {
    double leave = 1 - pattern->stay;
    double back = fmin(1, evidence->windows.of[TD_RETURNING] / pattern->exits);
    double back_noise = (back * (1 - back) + 1 / pattern->exits) / pattern->exits;
    double gap = back / (leave + back) - evidence->share;
    double gap_noise = back_noise * td_square(leave / td_square(leave + back));
    double trust = significance(gap, gap_noise);
    double chance = fmin(0.999, evidence->share + trust * gap);
    pattern->chance = chance;
    pattern->chance_noise = trust * gap_noise + trust * (1 - trust) * gap * gap;
    pattern->local = chance > LOCAL_FACTOR * evidence->share;

    double persistence = (pattern->stay - chance) / (1 - chance);
    double stay_noise = (pattern->stay * leave + 1 / evidence->samples) / evidence->samples;
    pattern->persistence_noise =
        (stay_noise + pattern->chance_noise * td_square(1 - persistence)) / td_square(1 - chance);
    pattern->persistence = persistence * significance(persistence, pattern->persistence_noise / 2);
    pattern->stay = fmax(0, chance + (1 - chance) * pattern->persistence);
}

/* Samples that keep step with the runs make entering and leaving windows differ along the contrast,
 * which cancels in their mean. Any other difference means particular neighbours. */
static void compare_edges(const TdEvidence *evidence, TdPattern *pattern) {
    TdByKind contrast = TD_EDGE_WEIGHTS;
    TdKind other = evidence->windows.of[TD_WITHIN] >= 10 ? TD_WITHIN : TD_LATER;
    contrast.of[other] = -1;
    pattern->contrast = td_difference(evidence, contrast);

    TdByKind sides = {{[TD_ENTERING] = 1, [TD_LEAVING] = -1}};
    double gap = td_difference(evidence, sides);
    double noise = td_cautious_noise(evidence, TD_ENTERING, TD_USUAL_EDGE_SCATTER) +
                   td_cautious_noise(evidence, TD_LEAVING, TD_USUAL_EDGE_SCATTER);
    if (evidence->n_varying > 1 && pattern->contrast > 0) {
        /* Noise turns the contrast, so some of what lies along it would seem to lie across. */
        double turned = fmin(1, (noise / 4 + evidence->noise.of[other]) / pattern->contrast);
        gap -= td_square(td_product(evidence, sides, contrast)) / pattern->contrast + turned * gap;
    }
    /* One of about three directions was taken out, and a mean has a quarter of a gap's variance. */
    pattern->asymmetry = 1.5 * (gap - noise) / 4;
    pattern->edge_scatter =
        (td_scatter(evidence, TD_ENTERING) + td_scatter(evidence, TD_LEAVING)) / 2;
}

TdPattern td_read_pattern(const TdEvidence *evidence) {
    const double *windows = evidence->windows.of;
    TdPattern pattern = {
        .exits = (windows[TD_ENTERING] + windows[TD_LEAVING]) / 2,
        .stay = fmin(windows[TD_WITHIN] / evidence->samples, 1 - DBL_EPSILON),
        .far_stay = evidence->far_matches / fmax(1, windows[TD_LATER]),
    };
    split_stay(evidence, &pattern);
    compare_edges(evidence, &pattern);
    return pattern;
}

double td_likely_persistence(const TdPattern *pattern, double persistence, double usual) {
    if (pattern->local)
        return persistence;
    double hidden = SINGLE_SWITCHES * pattern->chance / (1 - pattern->chance);
    return CLAMP(usual, persistence - hidden / 2, persistence + hidden);
}

double td_most_foreign(const TdPattern *pattern) {
    if (pattern->stay <= pattern->chance)
        return 1 - pattern->chance;
    return (1 - pattern->stay) * pattern->chance / pattern->stay;
}
