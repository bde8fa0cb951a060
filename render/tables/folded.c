/* Stacks as flamegraph.pl reads them: "main;solve 1234", or "main;solve 1234 987" for two runs. */
#include "base/error.h"
#include "metrics/loss.h"
#include "render/common/numbers.h"
#include "render/common/rows.h"
#include "render/tables/tables.h"

#include <math.h>
#include <string.h>

typedef void StackVisitor(const char *stack, uint64_t weight, void *data);

typedef struct {
    const TdCore *core;
    const TdFrame *frames;
    int node; /* --weight, or -1 */
} Tree;

static void append_frame(GString *stack, const char *name) {
    if (stack->len > 0)
        g_string_append_c(stack, ';');
    size_t start = stack->len;
    g_string_append(stack, name);
    g_strdelimit(stack->str + start, ";", ':');
    /* A number at the end of a name would be read as a weight. */
    char *last = strrchr(stack->str + start, ' ');
    if (last && last[1 + strspn(last + 1, "0123456789.")] == '\0')
        *last = '_';
}

static uint64_t weight_of(const Tree *tree, uint32_t frame) {
    if (tree->node < 0)
        return tree->frames[frame].self_weight;
    double lost = td_frame_slots_lost(tree->core, frame, (size_t)tree->node);
    return lost > 0 ? (uint64_t)fmin(round(lost), (double)(UINT64_MAX >> 1)) : 0;
}

static void visit_tree(const Tree *tree, GString *stack, StackVisitor *visit, void *data) {
    g_autoptr(GArray) lengths = g_array_new(false, false, sizeof(gsize)); /* of `stack`, by depth */
    for (uint32_t at = 0; at != TD_NONE; at = td_next_frame(tree->frames, at)) {
        const TdFrame *frame = &tree->frames[at];
        if (at > 0) {
            g_string_truncate(stack, g_array_index(lengths, gsize, frame->depth - 1));
            append_frame(stack, td_core_function_name(tree->core, frame->function));
        }
        g_array_set_size(lengths, frame->depth);
        g_array_append_val(lengths, stack->len);
        uint64_t weight = weight_of(tree, at);
        if (weight > 0)
            visit(stack->len > 0 ? stack->str : "[unknown]", weight, data);
    }
}

/* The format has no header, so what must be said of all stacks becomes their first frames. */
static bool visit_stacks(const TdReport *report, const TdRenderOptions *options, bool simulated,
                         StackVisitor *visit, void *data, GError **error) {
    for (const TdCore *core = report->cores; core < report->cores + report->n_cores; core++) {
        size_t n_frames = 0;
        Tree tree = {core, td_core_frames(core, &n_frames),
                     td_core_quantity(core, options->weight)};
        if (n_frames == 0 && report->samples == 0)
            return td_fail(error, TD_ERROR_UNSUPPORTED,
                           "folded stacks need samples, and this input has none");
        g_autoptr(GString) stack = g_string_new(simulated ? "[simulated]" : "");
        g_autofree char *filters =
            report->filters ? g_strdup_printf("[only %s]", report->filters) : NULL;
        if (filters)
            append_frame(stack, filters);
        if (report->n_cores > 1)
            append_frame(stack, core->info->pmu);
        if (n_frames > 0 && (tree.node >= 0 || !options->weight))
            visit_tree(&tree, stack, visit, data);
    }
    return true;
}

static void put_stack(const char *stack, uint64_t weight, void *out) {
    g_string_append(out, stack);
    g_string_append_c((GString *)out, ' ');
    g_string_append(out, td_whole(weight).text);
    g_string_append_c((GString *)out, '\n');
}

bool td_write_folded(const TdReport *report, const TdRenderOptions *options, GString *out,
                     GError **error) {
    return visit_stacks(report, options, report->simulated, put_stack, out, error);
}

typedef struct {
    GTree *weights; /* stack to uint64_t[2] */
    size_t side;
} Difference;

static int compare_stacks(const void *a, const void *b, G_GNUC_UNUSED void *data) {
    return strcmp(a, b);
}

static void add_stack(const char *stack, uint64_t weight, void *data) {
    Difference *difference = data;
    uint64_t *pair = g_tree_lookup(difference->weights, stack);
    if (!pair) {
        pair = g_new0(uint64_t, 2);
        g_tree_insert(difference->weights, g_strdup(stack), pair);
    }
    pair[difference->side] += weight;
}

bool td_write_comparison_folded(const TdComparison *comparison, const TdRenderOptions *options,
                                GString *out, GError **error) {
    const TdRun *runs[] = {&comparison->runs[0], &comparison->runs[comparison->n_runs - 1]};
    g_autoptr(GTree) weights = g_tree_new_full(compare_stacks, NULL, g_free, g_free);
    for (size_t side = 0; side < 2; side++)
        if (!visit_stacks(runs[side]->report, options, comparison->simulated, add_stack,
                          &(Difference){weights, side}, error))
            return false;
    for (GTreeNode *node = g_tree_node_first(weights); node; node = g_tree_node_next(node)) {
        const uint64_t *pair = g_tree_node_value(node);
        g_string_append_printf(out, "%s %s %s\n", (const char *)g_tree_node_key(node),
                               td_whole(pair[0] / runs[0]->repeats).text,
                               td_whole(pair[1] / runs[1]->repeats).text);
    }
    return true;
}
