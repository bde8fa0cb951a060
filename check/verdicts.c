#include "check/verdicts.h"

#include "base/notice.h"
#include "metrics/verdict.h"

#include <math.h>

/* In points. A model for a core of another width is off by a fifth or more. */
static const double sum_tolerance = 10;

GPtrArray *td_bind_run(const TdMachine *machine, const TdCheckRun *run, const char *model,
                       GError **error) {
    size_t n_events = run->events->len;
    g_autofree TdEvent *events = g_new(TdEvent, n_events);
    g_autofree TdEventState *states = g_new(TdEventState, n_events);
    for (size_t i = 0; i < n_events; i++) {
        const TdSeenEvent *seen = td_seen_event(run, i);
        events[i] = seen->event;
        /* One that perf stat counted is only too rare to have had a sample. */
        states[i] = !td_group_cycles(run, i)->sampled ? TD_NEVER_RAN
                    : seen->sampled || seen->counted  ? TD_RAN
                                                      : TD_RAN_SILENT;
    }
    g_autoptr(GPtrArray) ignored = td_notices_new();
    return td_bind(machine, events, states, n_events, &(TdModelChoice){.model = model}, ignored,
                   error);
}

/* The kernels outlast any window or skid, so their plain counts are their own. */
static void evaluate(TdBinding *binding, const TdCheckRun *run, TdKernelId kernel, TdRow *row) {
    size_t n_quantities = td_binding_info(binding)->n_quantities;
    g_autofree double *counts = g_new(double, run->events->len);
    g_autofree double *values = g_new(double, n_quantities);
    g_autofree TdInterval *intervals = g_new(TdInterval, n_quantities);
    for (size_t i = 0; i < run->events->len; i++)
        counts[i] = (double)td_seen_event(run, i)->in_kernels[kernel];
    td_binding_evaluate(binding, counts, values);
    for (size_t i = 0; i < n_quantities; i++)
        intervals[i] = (TdInterval){values[i], values[i], values[i], 0};
    td_judge(binding, intervals, true, row);
}

static int find_node(const TdBindingInfo *info, const char *id) {
    return td_find_quantity(info->quantities, info->n_nodes, id);
}

/* NAN unless level 1 is meant to divide all of the slots. */
static double level_1_sum(const TdBindingInfo *info, const TdRow *row) {
    for (size_t kernel = 0; kernel < TD_N_KERNELS; kernel++)
        if (find_node(info, td_kernels[kernel].category) < 0)
            return NAN;
    double sum = 0;
    for (size_t i = 0; i < info->n_nodes; i++)
        if (info->quantities[i].level == 1)
            sum += info->quantities[i].stacks ? row->values[i].value : NAN;
    return sum;
}

static int largest_category(const TdBindingInfo *info, const TdRow *row) {
    int largest = -1;
    for (int i = 0; i < (int)info->n_nodes; i++)
        if (info->quantities[i].level == 1 &&
            (largest < 0 || row->values[i].value > row->values[largest].value))
            largest = i;
    return largest;
}

static bool is_within(const TdBindingInfo *info, int node, int ancestor) {
    return node >= 0 && (int)td_ancestor_at(info->quantities, (size_t)node,
                                            info->quantities[ancestor].level) == ancestor;
}

/* Retiring is a verdict only from 70%, which a wide core need not reach. Where two nodes are too
 * close to call, one of them must be the right node or its ancestor. */
static bool is_right(const TdBindingInfo *info, const TdRow *row, int expected) {
    if (td_is_retiring(info->quantities[expected].id))
        return largest_category(info, row) == expected;
    for (size_t i = 0; i < G_N_ELEMENTS(row->rivals); i++)
        if (row->rivals[i] >= 0 && is_within(info, expected, row->rivals[i]))
            return true;
    return is_within(info, row->bound, expected);
}

static TdTestOutcome without_figure(TdResult result, const char *subject) {
    return (TdTestOutcome){.result = result, .subject = subject, .figure = NAN};
}

static bool has_any_category(const TdModel *model) {
    for (size_t kernel = 0; kernel < TD_N_KERNELS; kernel++)
        if (td_find_quantity(model->quantities, model->n_nodes, td_kernels[kernel].category) >= 0)
            return true;
    return false;
}

static bool has_level_1(const TdModel *model, const TdBindingInfo *info) {
    for (size_t i = 0; i < model->n_nodes; i++)
        if (td_is_category(&model->quantities[i]) && find_node(info, model->quantities[i].id) < 0)
            return false;
    return true;
}

TdTestOutcome td_judge_kernel(const TdModel *model, TdBinding *binding, const TdCheckRun *run,
                              TdKernelId kernel) {
    const TdKernelFacts *known = &td_kernels[kernel];
    const TdBindingInfo *info = td_binding_info(binding);
    if (!has_any_category(model) || (model->coarse && info->n_nodes == 0))
        return without_figure(TD_RESULT_NO_MODEL, NULL);
    if (td_find_quantity(model->quantities, model->n_nodes, known->category) < 0)
        return without_figure(TD_RESULT_NOT_IN_MODEL, NULL);
    if (!has_level_1(model, info) || find_node(info, known->category) < 0)
        return without_figure(TD_RESULT_NO_BREAKDOWN, NULL);
    int expected = find_node(info, known->node);
    if (expected < 0 || (known->sibling && find_node(info, known->sibling) < 0))
        expected = find_node(info, known->category);

    g_autofree TdValue *values = g_new(TdValue, info->n_quantities);
    TdRow row = {.values = values};
    evaluate(binding, run, kernel, &row);
    double sum = level_1_sum(info, &row);
    if (fabs(sum - 100) > sum_tolerance)
        return (TdTestOutcome){.result = TD_RESULT_IMPOSSIBLE, .figure = sum};
    if (row.out_of_range)
        return without_figure(TD_RESULT_IMPOSSIBLE, NULL);
    if (run->withheld[kernel] != TD_QUALITY_OK)
        return without_figure(TD_RESULT_WITHHELD, td_quality_name(run->withheld[kernel]));
    if (isnan(values[expected].value))
        return without_figure(TD_RESULT_WITHHELD, td_quality_name(TD_QUALITY_THIN));
    bool right = is_right(info, &row, expected);
    int found = row.bound >= 0 ? row.bound : largest_category(info, &row);
    int shown = right || found < 0 ? expected : found;
    return (TdTestOutcome){.result = right ? TD_RESULT_PASSED : TD_RESULT_WRONG_VERDICT,
                           .subject = info->quantities[shown].id,
                           .figure = values[shown].value};
}
