#include "metrics/verdict.h"

#include <math.h>
#include <string.h>

/* In points. toplev allows the same beyond 0 and 100, and asks the same lead of a winner. */
static const double tolerance = 5;
static const double least_lead = 5;

/* In percent. A busy sibling thread can take half of the slots from the four categories, and more
 * for a while, but not this much. */
static const double least_level_1 = 20;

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

bool td_is_mismeasured(const TdBindingInfo *info, const TdRow *row) {
    return row->out_of_range &&
           (row->quality == TD_QUALITY_OK || is_out_of_range(info, row->values, true));
}

static double clamp(double value, double most) {
    return isnan(value) ? value : CLAMP(value, 0, most);
}

/* An impossible node keeps its value, so that it cannot pass for a real one. */
static void clamp_for_display(const TdQuantity *quantity, TdValue *value) {
    bool bounded = quantity->level > 0 && is_bounded(quantity);
    bool is_difference = quantity->unit == TD_UNIT_PERCENT && value->value < -tolerance;
    if (is_difference || (bounded && is_impossible(value->value, value->value)))
        return;
    double most = bounded ? 100 : INFINITY;
    value->value = clamp(value->value, most);
    value->low = clamp(value->low, most);
    value->high = clamp(value->high, most);
}

/* Retiring is useful work: it outranks a flagged stall only when it takes most of the slots. */
static double rank(const TdQuantity *node, const TdValue *value) {
    return strcmp(node->id, "retiring") == 0 && value->value < 50 ? -INFINITY : value->value;
}

/* Writes the two highest flagged children of `parent`, or -1. At the top, that is of the shallowest
 * nodes that were recorded. */
static void find_leaders(const TdBindingInfo *info, const TdRow *row, int parent, int leaders[2]) {
    int level = G_MAXINT;
    for (size_t i = 0; i < info->n_nodes; i++)
        if (info->quantities[i].parent == parent)
            level = MIN(level, info->quantities[i].level);

    leaders[0] = leaders[1] = -1;
    for (int i = 0; i < (int)info->n_nodes; i++) {
        const TdQuantity *node = &info->quantities[i];
        if (node->parent != parent || node->level != level || !row->values[i].flagged)
            continue;
        int contender = i;
        for (int place = 0; place < 2 && contender >= 0; place++) {
            int holder = leaders[place];
            if (holder < 0 || rank(&info->quantities[contender], &row->values[contender]) >
                                  rank(&info->quantities[holder], &row->values[holder])) {
                leaders[place] = contender;
                contender = holder;
            }
        }
    }
}

static bool is_too_close(const TdBindingInfo *info, const TdRow *row, const int leaders[2]) {
    if (leaders[1] < 0)
        return false;
    const TdValue *first = &row->values[leaders[0]];
    const TdValue *second = &row->values[leaders[1]];
    double second_rank = rank(&info->quantities[leaders[1]], second);
    return isfinite(second_rank) &&
           (first->value - second_rank < least_lead || first->low <= second->high);
}

static void follow_flags(const TdBindingInfo *info, TdRow *row) {
    for (;;) {
        int leaders[2];
        find_leaders(info, row, row->bound, leaders);
        if (leaders[0] < 0)
            return;
        if (is_too_close(info, row, leaders)) {
            memcpy(row->rivals, leaders, sizeof row->rivals);
            return;
        }
        row->bound = leaders[0];
    }
}

void td_judge(TdBinding *binding, const TdInterval *intervals, TdRow *row) {
    const TdBindingInfo *info = td_binding_info(binding);
    g_autofree double *values = g_new(double, info->n_quantities);
    g_autofree bool *flagged = g_new0(bool, info->n_quantities);
    for (size_t i = 0; i < info->n_quantities; i++) {
        values[i] = intervals[i].value;
        row->values[i] = (TdValue){values[i], intervals[i].low, intervals[i].high, false};
    }
    row->out_of_range =
        is_out_of_range(info, row->values, false) ||
        (row->quality == TD_QUALITY_OK && leaves_slots_unexplained(info, row->values));
    if (!row->out_of_range && row->quality != TD_QUALITY_BLENDED)
        td_binding_flag(binding, values, flagged);
    for (size_t i = 0; i < info->n_quantities; i++) {
        row->values[i].flagged = flagged[i];
        clamp_for_display(&info->quantities[i], &row->values[i]);
    }

    row->bound = row->rivals[0] = row->rivals[1] = -1;
    if (row->quality == TD_QUALITY_OK)
        follow_flags(info, row);
}
