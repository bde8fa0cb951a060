#include "metrics/verdict.h"

#include <math.h>

/* In percentage points: how far a node may lie outside 0 to 100, and by how much a bottleneck must
 * lead the next node. toplev uses the same two limits. */
static const double tolerance = 5;
static const double least_lead = 5;

/* In percent: the least that the four categories can add up to. A busy sibling thread may take half
 * of the slots or somewhat more, but never so many. */
static const double least_level_1 = 20;

/* In percent of a row's time. More waiting than the rest could pass a stall's threshold by itself.
 */
static const double least_useful = 80;

/* The vendors' deeper formulas add up guessed latencies, and often pass 100 on sound counts. */
enum {
    DEEPEST_BOUNDED_LEVEL = 3
};

static bool is_impossible(double low, double high) {
    return high < -tolerance || low > 100 + tolerance;
}

static bool is_bounded(const TdQuantity *node) {
    return !node->estimate && node->level <= DEEPEST_BOUNDED_LEVEL;
}

static bool is_out_of_range(const TdBindingInfo *info, const TdValue *values, bool beyond_noise) {
    double level_1 = 0;
    for (size_t i = 0; i < info->n_nodes; i++) {
        const TdQuantity *node = &info->quantities[i];
        double low = beyond_noise ? values[i].low : values[i].value;
        double high = beyond_noise ? values[i].high : values[i].value;
        if (is_bounded(node) && is_impossible(low, high))
            return true;
        if (node->level == 1 && node->stacks && low > 0)
            level_1 += low;
    }
    /* Each of the categories may be off a little. */
    return level_1 > 100 + 2 * tolerance;
}

/* Virtual machines may accept events and count nothing. */
static bool leaves_slots_unexplained(const TdBindingInfo *info, const TdValue *values) {
    static const char *const categories[] = {"retiring", "frontend_bound", "bad_speculation",
                                             "backend_bound", NULL};
    size_t n_found = 0;
    double sum = 0;
    for (size_t i = 0; i < info->n_nodes; i++) {
        if (info->quantities[i].level == 1) {
            n_found += g_strv_contains(categories, info->quantities[i].id);
            sum += values[i].value;
        }
    }
    return n_found == G_N_ELEMENTS(categories) - 1 && sum < least_level_1;
}

static void clamp(TdValue *value, double most) {
    double *numbers[] = {&value->value, &value->low, &value->high};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        *numbers[i] = CLAMP(*numbers[i], 0, most); /* keeps NAN */
}

/* An impossible node keeps its value, so that it cannot pass for a real one. So does a share that
 * is over 100. */
static void clamp_for_display(const TdQuantity *quantity, bool out_of_range, TdValue *value) {
    bool bounded = quantity->level > 0 && is_bounded(quantity);
    if (quantity->is_difference ||
        (out_of_range && bounded && is_impossible(value->value, value->value)))
        return;
    clamp(value, bounded || (quantity->is_share && value->value <= 100) ? 100 : INFINITY);
}

/* What a verdict goes by. */
typedef struct {
    const TdBindingInfo *info;
    const TdInterval *intervals;
    const TdValue *values;
    const bool *possible; /* for each quantity: it is flagged, or its interval allows that */
} Evidence;

/* Retiring is useful work: it outranks a flagged stall only when it takes most of the slots. */
static double rank(const Evidence *evidence, int node) {
    double value = evidence->values[node].value;
    return td_is_retiring(evidence->info->quantities[node].id) && value < 50 ? -INFINITY : value;
}

/* The highest child of `parent` that may be flagged, other than `skipped`; or -1. At the top, that
 * is of the shallowest nodes that were recorded. */
static int find_leader(const Evidence *evidence, int parent, int skipped) {
    const TdBindingInfo *info = evidence->info;
    int level = G_MAXINT;
    for (size_t i = 0; i < info->n_nodes; i++)
        if (info->quantities[i].parent == parent)
            level = MIN(level, info->quantities[i].level);

    int leader = -1;
    for (int i = 0; i < (int)info->n_nodes; i++)
        if (info->quantities[i].parent == parent && info->quantities[i].level == level &&
            evidence->possible[i] && i != skipped &&
            (leader < 0 || rank(evidence, i) > rank(evidence, leader)))
            leader = i;
    return leader;
}

static bool is_too_close(const Evidence *evidence, int first, int second) {
    if (second < 0 || isinf(rank(evidence, second)))
        return false;
    double margin =
        hypot(evidence->intervals[first].clearance, evidence->intervals[second].clearance);
    return evidence->values[first].value - rank(evidence, second) < fmax(least_lead, margin);
}

static void follow_flags(const Evidence *evidence, TdRow *row) {
    for (;;) {
        int first = find_leader(evidence, row->bound, -1);
        if (first < 0 || !row->values[first].flagged)
            return;
        int second = find_leader(evidence, row->bound, first);
        if (is_too_close(evidence, first, second)) {
            row->rivals[0] = first;
            row->rivals[1] = second;
            return;
        }
        row->bound = first;
    }
}

/* The flags that the values would get if each were moved by its clearance, in that direction. */
static bool *flag_shifted(TdBinding *binding, const TdInterval *intervals, double direction) {
    size_t n = td_binding_info(binding)->n_quantities;
    g_autofree double *values = g_new(double, n);
    for (size_t i = 0; i < n; i++)
        values[i] = intervals[i].value + direction * intervals[i].clearance;
    bool *flagged = g_new(bool, n);
    td_binding_flag(binding, values, flagged);
    return flagged;
}

void td_judge(TdBinding *binding, const TdInterval *intervals, bool trusted, TdRow *row) {
    const TdBindingInfo *info = td_binding_info(binding);
    bool sound = row->quality == TD_QUALITY_OK;
    for (size_t i = 0; i < info->n_quantities; i++)
        row->values[i] = (TdValue){intervals[i].value, intervals[i].low, intervals[i].high, false};
    row->out_of_range = is_out_of_range(info, row->values, !sound) ||
                        (sound && leaves_slots_unexplained(info, row->values));
    row->trusted = trusted && !row->out_of_range && (sound || row->samples >= TD_FEWEST_SAMPLES);

    /* A doubtful row must pass a threshold by its clearance. A sound one need not, since the
     * thresholds are rules of thumb and far coarser than its error. */
    g_autofree bool *flagged = flag_shifted(binding, intervals, sound ? 0 : -1);
    g_autofree bool *possible = flag_shifted(binding, intervals, 1);
    for (size_t i = 0; i < info->n_quantities; i++) {
        row->values[i].flagged = row->trusted && flagged[i];
        clamp_for_display(&info->quantities[i], row->out_of_range, &row->values[i]);
    }
    row->bound = row->rivals[0] = row->rivals[1] = -1;
    follow_flags(&(Evidence){info, intervals, row->values, possible}, row);
}

void td_judge_waiting(const TdBindingInfo *info, TdRow *row) {
    if (row->activities[TD_USEFUL] >= least_useful)
        return;
    row->partly_waits = row->activity == TD_USEFUL;
    row->bound = row->rivals[0] = row->rivals[1] = -1;
    for (size_t i = 0; i < info->n_quantities; i++)
        row->values[i].flagged = false;
}

TdVerdict td_verdict(const TdRow *row) {
    if (row->activity != TD_USEFUL)
        return TD_VERDICT_WAITING;
    if (row->partly_waits)
        return TD_VERDICT_PARTLY_WAITING;
    if (row->out_of_range)
        return TD_VERDICT_OUT_OF_RANGE;
    if (row->bound >= 0)
        return TD_VERDICT_BOTTLENECK;
    if (row->quality != TD_QUALITY_OK)
        return row->sound_caller ? TD_VERDICT_SEE_CALLER : TD_VERDICT_UNSOUND;
    return row->rivals[0] >= 0 ? TD_VERDICT_TOO_CLOSE : TD_VERDICT_NONE;
}

bool td_is_undecided(const TdRow *row) {
    TdVerdict verdict = td_verdict(row);
    return verdict == TD_VERDICT_OUT_OF_RANGE || verdict == TD_VERDICT_SEE_CALLER ||
           verdict == TD_VERDICT_UNSOUND;
}

int td_dominant_node(const TdCore *core, const TdRow *row, int level) {
    const TdQuantity *nodes = core->info->quantities;
    if (row->activity != TD_USEFUL || row->partly_waits)
        return -1;
    if (row->bound >= 0)
        return (int)td_ancestor_at(nodes, (size_t)row->bound, level);
    int largest = -1;
    for (int i = 0; i < (int)core->info->n_nodes; i++)
        if (nodes[i].parent < 0 &&
            row->values[i].value > (largest < 0 ? 0 : row->values[largest].value))
            largest = i;
    return largest >= 0 && row->rivals[0] < 0 && td_is_retiring(nodes[largest].id) ? largest : -1;
}
