#include "metrics/estimate/hazards.h"

#include <math.h>

/* Runs that seem longer than this many windows are taken to be real. */
static const double LONG_RUN = 64;
/* A contrast counts only beyond this many times the variance of its noise. */
static const double NOISE_MARGIN = 3;
/* For runs that seem up to this long: the activity below which one key is suspect, below which all
 * are, and the most that a rhythm raises that to. */
static const double QUIET_RUN = 9;
static const double QUIET_KEY = 0.008;
static const double QUIET_PROGRAM = 0.018;
static const double QUIET_RHYTHM = 0.2;
/* A key with this share of its phase has few neighbours, which keep a rhythm more easily. */
static const double BEATING_SHARE = 0.35;
/* Persistence above which samples show a key's runs, and the range over which trust in it fades. */
static const double CLEAR_PERSISTENCE = 0.13;
static const double FADING_PERSISTENCE = 0.1;
/* The error where nothing is known of the runs, as a part of the usual difference. */
static const double BLIND_ERROR = 0.5;
/* How far an edge window usually is from those within. */
static const double USUAL_EDGE = 0.3;
/* Returns show only part of a callee's time. */
static const double CALLEE_MARGIN = 1.5;
static const double FEWEST_WINDOWS = 5;

/* 1 well below `limit`, and 0 well above. */
static double below(double value, double limit) {
    return exp(-pow(value / limit, 4));
}

bool td_switches_often(const TdEvidence *evidence, const TdPattern *pattern) {
    return pattern->exits - evidence->windows.of[TD_RETURNING] > evidence->samples / LONG_RUN;
}

double td_activity(const TdEvidence *evidence, const TdPattern *pattern) {
    const double *noise = evidence->noise.of;
    double contrast_noise = (noise[TD_ENTERING] + noise[TD_LEAVING]) / 4 + noise[TD_WITHIN];
    /* An edge holds half of the difference. */
    double by_edges = 4 * fmax(0, pattern->contrast - NOISE_MARGIN * contrast_noise);
    if (evidence->windows.of[TD_WITHIN] < TD_FEWEST_SAMPLES)
        return by_edges;
    /* Edges may hold rare work besides, which says nothing of how this key and the rest differ. */
    TdByKind apart = {{[TD_WITHIN] = 1, [TD_ANY] = -1}};
    return fmin(by_edges, 2 * td_difference(evidence, apart) / td_square(1.01 - evidence->share));
}

/* Edges scatter because neighbours differ, but no more than keys do. The rest is bursts of noise.
 */
static double neighbours_scatter(const TdEvidence *evidence, const TdPattern *pattern,
                                 const TdNorms *norms) {
    return fmin(pattern->edge_scatter, 2 * fmax(norms->activity, td_activity(evidence, pattern)));
}

/* From 0 to 1: whether windows within scatter as edges do, as they would if all were mixed. */
static double looks_mixed(const TdEvidence *evidence, const TdPattern *pattern,
                          const TdNorms *norms) {
    double freedom = td_within_freedom(evidence);
    if (freedom < 2)
        return 1;
    /* Blocks overstate the scatter of windows that come in runs. */
    double within = td_scatter(evidence, TD_WITHIN) * (1 - fmax(0, pattern->persistence));
    double most = within * (1 + 1.5 * sqrt(2 / freedom));
    double ratio =
        most / (neighbours_scatter(evidence, pattern, norms) + pattern->contrast / 4 + DBL_MIN);
    return td_square(CLAMP((ratio - 0.2) / 0.6, 0, 1));
}

static bool keeps_rhythm(const TdEvidence *evidence, const TdPattern *pattern) {
    double by_chance = pattern->exits * evidence->share * (1 - pattern->stay);
    /* Runs of two windows or more have no returns in any order. */
    bool ordered = pattern->asymmetry > pattern->contrast / 10 ||
                   fabs(pattern->far_stay - evidence->share) > 0.15;
    return (ordered && evidence->windows.of[TD_RETURNING] <= by_chance / 3 + 1) ||
           pattern->persistence < -0.05 || pattern->far_stay > pattern->stay + 0.1 ||
           pattern->far_stay < pattern->chance - 0.15;
}

double td_resonance_hazard(const TdEvidence *evidence, const TdPattern *pattern,
                           const TdNorms *norms) {
    /* The largest members of such a loop may seem to have long runs. */
    bool goes_along =
        norms->lasting_share > 0.25 && evidence->windows.of[TD_RETURNING] < pattern->exits / 4;
    if (!td_switches_often(evidence, pattern) && !(goes_along && norms->activity < QUIET_KEY))
        return 0;
    /* A key like its neighbours' mean still shows how they differ. */
    double around = fmax(neighbours_scatter(evidence, pattern, norms) / 3, pattern->asymmetry / 2);
    double activity = fmax(td_activity(evidence, pattern), around);
    /* The longer the runs seem, the less of a difference resonance leaves. */
    double run = evidence->samples / pattern->exits;
    double left = CLAMP(td_square(QUIET_RUN / run), 0.1, 1);
    double quiet = QUIET_PROGRAM * left;
    if (keeps_rhythm(evidence, pattern)) {
        /* A loop that seems to last this many windows shows its differences divided by as much. */
        double share = fmin(0.5, fmax(pattern->chance, 1.5 * evidence->share));
        double loop = run / share;
        quiet = CLAMP(3 * TD_USUAL_DIFFERENCE / (loop * loop), quiet, QUIET_RHYTHM);
    }
    return TD_USUAL_DIFFERENCE * fmax(below(activity, QUIET_KEY * left),
                                      below(fmax(activity / 2, norms->activity), quiet));
}

double td_brevity(const TdEvidence *evidence, const TdPattern *pattern, const TdNorms *norms) {
    double least = td_likely_persistence(
        pattern, pattern->persistence - sqrt(pattern->persistence_noise), norms->persistence);
    double blind = CLAMP((CLEAR_PERSISTENCE - least) / FADING_PERSISTENCE, 0, 1);
    /* Among keys with clear runs, its windows within may be alike for being all its caller's. */
    double odd = CLAMP((norms->persistence - CLEAR_PERSISTENCE) / FADING_PERSISTENCE - 0.5, 0, 1);
    return blind * fmax(odd, sqrt(looks_mixed(evidence, pattern, norms)));
}

bool td_beats(const TdEvidence *evidence, const TdPattern *pattern, const TdNorms *norms) {
    bool paired = pattern->chance > BEATING_SHARE;
    bool rhythm = keeps_rhythm(evidence, pattern);
    if (td_resonance_hazard(evidence, pattern, norms) > TD_USUAL_DIFFERENCE / 2)
        return paired || rhythm;
    return paired && rhythm && td_brevity(evidence, pattern, norms) > 0.5;
}

double td_brevity_hazard(const TdEvidence *evidence, const TdPattern *pattern,
                         const TdNorms *norms) {
    double brevity = td_brevity(evidence, pattern, norms);
    return TD_USUAL_DIFFERENCE * td_square(BLIND_ERROR * brevity * td_most_foreign(pattern));
}

double td_stages_hazard(const TdEvidence *evidence, const TdPattern *pattern, double edge_misfit,
                        bool has_callees) {
    /* An edge holds half of its own stage. */
    double by_edges = 4 * fmax(edge_misfit, pattern->asymmetry);
    double by_scatter = td_scatter(evidence, TD_WITHIN) / 2;
    bool fixed_neighbours = pattern->chance < evidence->share / 2 || pattern->local;
    if (td_all_alike(evidence, TD_WITHIN) || (fixed_neighbours && !has_callees))
        return 0;
    /* Blocks understate the scatter of stages that are the same in every run, and overstate that of
     * windows that come in long runs. */
    double stages =
        has_callees ? fmax(by_edges, by_scatter * (1 - pattern->stay)) : fmin(by_edges, by_scatter);
    return td_square(1 - pattern->stay) * fmin(stages, TD_USUAL_DIFFERENCE / 4);
}

/* How far the windows that enter without returning are from those within. */
static double arrival_distance(const TdEvidence *evidence, const TdPattern *pattern) {
    const double *windows = evidence->windows.of;
    double arrivals = windows[TD_ENTERING] - windows[TD_RETURNING];
    if (arrivals < FEWEST_WINDOWS)
        return 0;
    TdByKind gap = {{[TD_WITHIN] = 1,
                     [TD_ENTERING] = -windows[TD_ENTERING] / arrivals,
                     [TD_RETURNING] = windows[TD_RETURNING] / arrivals}};
    return sqrt(fmax(0, td_difference(evidence, gap) - pattern->edge_scatter / arrivals));
}

/* A sample in a short callee makes a return whose window is like those within. Other returns differ
 * as arrivals do; or, if there are more than the key's share explains, as edges usually do. */
double td_callee_hazard(const TdEvidence *evidence, const TdPattern *pattern,
                        const TdNorms *norms) {
    const double *windows = evidence->windows.of;
    if (fmin(windows[TD_RETURNING], windows[TD_WITHIN]) < FEWEST_WINDOWS || pattern->stay <= 0)
        return 0;
    double seen = sqrt(td_difference(evidence, (TdByKind){{[TD_WITHIN] = 1, [TD_RETURNING] = -1}}));
    double due = arrival_distance(evidence, pattern);
    double excess = fmax(0, 1 - evidence->share / fmax(pattern->chance, DBL_MIN));
    double unexplained = fmax(seen < due ? 1 - seen / due : 0, excess * (1 - seen / USUAL_EDGE));
    double callee = windows[TD_RETURNING] * unexplained / (windows[TD_WITHIN] * pattern->stay);
    double most = fmin(1 - pattern->stay, norms->brief_share / evidence->share);
    return TD_USUAL_DIFFERENCE * td_square(CALLEE_MARGIN * fmin(callee, most));
}
