#include "metrics/estimate/correction.h"

#include "metrics/estimate/hazards.h"

#include <math.h>

/* A function may behave otherwise in its short runs, and at the ends of its long ones. */
static const double EDGE_DOUBT = 0.012;

bool td_has_edges(const TdEvidence *evidence) {
    return evidence->samples >= TD_FEWEST_SAMPLES && evidence->windows.of[TD_ENTERING] > 0 &&
           evidence->windows.of[TD_LEAVING] > 0;
}

/* Half of an entering window is foreign where runs are long, and all of it where they are short. */
TdCorrection td_leave_plain(const TdEvidence *evidence) {
    TdByKind weights = td_plain_weights(evidence);
    double entering = weights.of[TD_ENTERING];
    return (TdCorrection){.weights = weights,
                          .unseen = TD_USUAL_DIFFERENCE * td_square(entering * (1 + entering) / 2)};
}

/* The mean of the lines, each as likely as its shape; their spread is the doubt. */
static TdCorrection average_lines(const TdEvidence *evidence, const TdLine *lines,
                                  const double *likely) {
    TdCorrection correction = {0};
    TdByKind slope = {0};
    for (size_t shape = 0; shape < TD_N_SHAPES; shape++) {
        correction.weights = td_add_scaled(correction.weights, likely[shape], lines[shape].weights);
        correction.unseen += likely[shape] * lines[shape].unseen;
        slope = td_add_scaled(slope, likely[shape], lines[shape].slope);
    }
    double difference = td_difference(evidence, slope);
    double doubt = 0;
    for (size_t shape = 0; shape < TD_N_SHAPES; shape++) {
        TdByKind gap = td_add_scaled(lines[shape].weights, -1, correction.weights);
        doubt += likely[shape] * (td_difference(evidence, gap) + lines[shape].doubt);
    }
    if (difference > doubt)
        correction.doubt = td_add_scaled(correction.doubt, sqrt(doubt / difference), slope);
    else
        correction.unseen += doubt;
    return correction;
}

TdCorrection td_correct(const TdHabits *habits, const TdEvidence *evidence, bool has_callees) {
    if (!td_has_edges(evidence)) {
        TdCorrection correction = td_leave_plain(evidence);
        if (evidence->windows.of[TD_WITHIN] >= evidence->windows.of[TD_ENTERING])
            correction.weights = (TdByKind){{[TD_WITHIN] = 1}};
        return correction;
    }
    TdPattern pattern = td_read_pattern(evidence);
    TdLine lines[TD_N_SHAPES];
    double likely[TD_N_SHAPES];
    td_fit_shapes(habits, evidence, &pattern, lines);
    for (size_t shape = 0; shape < TD_N_SHAPES; shape++)
        likely[shape] = log(habits->shapes[shape]) + lines[shape].log_likelihood;
    td_normalise_shapes(likely);

    double edge_misfit = 0;
    for (size_t shape = 0; shape < TD_N_SHAPES; shape++)
        edge_misfit += likely[shape] * lines[shape].edge_misfit;

    TdCorrection correction = average_lines(evidence, lines, likely);

    /* Other keys' time would make windows differ, unless samples are locked to a loop. */
    bool locked = evidence->windows.of[TD_WITHIN] == 0 && td_all_alike(evidence, TD_ENTERING);
    if (td_all_alike(evidence, TD_WITHIN))
        correction.weights = (TdByKind){{[TD_WITHIN] = 1}};
    else if (locked || td_beats(evidence, &pattern, &habits->norms))
        correction = td_leave_plain(evidence);
    correction.unseen += td_square(EDGE_DOUBT * (1 - pattern.stay)) +
                         td_resonance_hazard(evidence, &pattern, &habits->norms) +
                         td_brevity_hazard(evidence, &pattern, &habits->norms) +
                         td_stages_hazard(evidence, &pattern, edge_misfit, has_callees) +
                         td_callee_hazard(evidence, &pattern, &habits->norms);
    return correction;
}

double td_correction_error(const TdCorrection *correction, const TdEvidence *evidence) {
    double error = correction->unseen + td_difference(evidence, correction->doubt);
    for (TdKind kind = 0; kind < TD_N_KINDS; kind++)
        error += td_square(correction->weights.of[kind]) * evidence->noise.of[kind];
    return error;
}
