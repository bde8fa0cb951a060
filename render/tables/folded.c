/* Stacks as flamegraph.pl reads them: "main;solve 1234", or "main;solve 1234 987" for two runs. */
#include "base/error.h"
#include "metrics/loss.h"
#include "render/common/numbers.h"
#include "render/common/rows.h"
#include "render/tables/tables.h"

#include <math.h>
#include <string.h>

/* The call tree of one core. */
typedef struct {
    const TdCore *core;
    const TdFrame *frames;
    int node;      /* --weight, or -1 */
    size_t column; /* of its weights: 1 in the later run of a comparison */
    /* The format has no header, so what holds for all stacks becomes their first frames. */
    char *root;
    GPtrArray *names; /* folded when first needed; by function */
} Tree;

static char *fold_name(const char *name) {
    char *folded = g_strdelimit(g_strdup(name), ";", ':');
    /* A number at the end of a name would be read as a weight. */
    char *last = strrchr(folded, ' ');
    if (last && last[1 + strspn(last + 1, "0123456789.")] == '\0')
        *last = '_';
    return folded;
}

static const char *name_of(const Tree *tree, uint32_t frame) {
    if (frame == 0)
        return tree->root;
    uint32_t function = tree->frames[frame].function;
    if (function >= tree->names->len)
        g_ptr_array_set_size(tree->names, (gint)function + 1);
    void **name = &tree->names->pdata[function];
    if (!*name)
        *name = fold_name(td_core_function_name(tree->core, function));
    return *name;
}

static uint64_t weight_of(const Tree *tree, uint32_t frame) {
    if (tree->node < 0)
        return tree->frames[frame].self_weight;
    double lost = td_frame_slots_lost(tree->core, frame, (size_t)tree->node);
    return lost > 0 ? (uint64_t)fmin(round(lost), (double)(UINT64_MAX >> 1)) : 0;
}

static void append_frame(GString *stack, const char *folded_name) {
    if (stack->len > 0)
        g_string_append_c(stack, ';');
    g_string_append(stack, folded_name);
}

static char *root_of(const TdReport *report, const TdCore *core, bool simulated) {
    GString *root = g_string_new(simulated ? "[simulated]" : "");
    if (report->filters) {
        g_autofree char *filters = g_strdup_printf("[only %s]", report->filters);
        g_autofree char *folded = fold_name(filters);
        append_frame(root, folded);
    }
    if (report->n_cores > 1) {
        g_autofree char *folded = fold_name(core->info->pmu);
        append_frame(root, folded);
    }
    return g_string_free(root, false);
}

static void tree_free(void *data) {
    Tree *tree = data;
    g_free(tree->root);
    g_ptr_array_unref(tree->names);
    g_free(tree);
}

static bool add_trees(GPtrArray *trees, const TdReport *report, const TdRenderOptions *options,
                      bool simulated, size_t column, GError **error) {
    for (const TdCore *core = report->cores; core < report->cores + report->n_cores; core++) {
        size_t n_frames = 0;
        const TdFrame *frames = td_core_frames(core, &n_frames);
        int node = td_core_quantity(core, options->weight);
        if (n_frames == 0 && report->samples == 0)
            return td_fail(error, TD_ERROR_UNSUPPORTED,
                           "folded stacks need samples, and this input has none");
        if (n_frames == 0 || (options->weight && node < 0))
            continue;
        Tree *tree = g_new(Tree, 1);
        *tree = (Tree){core,
                       frames,
                       node,
                       column,
                       root_of(report, core, simulated),
                       g_ptr_array_new_with_free_func(g_free)};
        g_ptr_array_add(trees, tree);
    }
    return true;
}

static void put_line(GString *out, TdSink *sink, const GString *stack, const uint64_t *weights,
                     size_t n_weights) {
    g_string_append_len(out, stack->str, (gssize)stack->len);
    if (stack->len == 0)
        g_string_append(out, TD_UNKNOWN_NAME);
    for (size_t i = 0; i < n_weights; i++) {
        g_string_append_c(out, ' ');
        g_string_append(out, td_whole(weights[i]).text);
    }
    g_string_append_c(out, '\n');
    td_drain_if_full(sink, out);
}

static void put_tree(GString *out, TdSink *sink, const Tree *tree) {
    g_autoptr(GString) stack = g_string_new(NULL);
    /* By depth: the length of `stack` before the frame at that depth. */
    g_autoptr(GArray) starts = g_array_new(false, true, sizeof(size_t));
    for (uint32_t at = 0; at != TD_NONE; at = td_next_frame(tree->frames, at)) {
        uint32_t depth = tree->frames[at].depth;
        if (starts->len < depth + 2)
            g_array_set_size(starts, depth + 2);
        append_frame(g_string_truncate(stack, g_array_index(starts, size_t, depth)),
                     name_of(tree, at));
        g_array_index(starts, size_t, depth + 1) = stack->len;
        uint64_t weight = weight_of(tree, at);
        if (weight > 0)
            put_line(out, sink, stack, &weight, 1);
    }
}

bool td_write_folded(const TdReport *report, const TdRenderOptions *options, GString *out,
                     GError **error) {
    g_autoptr(GPtrArray) trees = g_ptr_array_new_with_free_func(tree_free);
    if (!add_trees(trees, report, options, report->simulated, 0, error))
        return false;
    for (guint i = 0; i < trees->len; i++)
        put_tree(out, options->sink, trees->pdata[i]);
    return true;
}

/* A comparison walks all trees together, in the order of the stacks' text, so that equal stacks
 * meet without being kept. A frame's own line and its callees' lines are separate steps, because
 * another name can sort between them: "f", "f2", "f;g". */
typedef struct {
    const Tree *tree;
    uint32_t frame;
    const char *name;
    size_t start;    /* the length of its callers' text */
    uint64_t weight; /* of its own line; 0 in the step for its callees */
} Step;

/* Of its name, or just after it in the text of a stack. */
static int byte_at(const Step *step, size_t at) {
    return step->name[at] ? (guchar)step->name[at] : step->weight ? '\0' : ';';
}

static int by_falling_text(const void *left, const void *right) {
    const Step *a = left, *b = right;
    size_t at = 0;
    while (a->name[at] && a->name[at] == b->name[at])
        at++;
    int order = byte_at(b, at) - byte_at(a, at);
    /* Only a root's name can hold a semicolon. */
    return order ? order : strcmp(b->name + at, a->name + at);
}

static void add_steps(GArray *steps, const Tree *tree, uint32_t frame, size_t start) {
    Step step = {tree, frame, name_of(tree, frame), start, weight_of(tree, frame)};
    if (step.weight > 0)
        g_array_append_val(steps, step);
    step.weight = 0;
    if (tree->frames[frame].first_child != TD_NONE)
        g_array_append_val(steps, step);
}

static void add_callees(GArray *steps, const Step *caller, size_t start) {
    const TdFrame *frames = caller->tree->frames;
    for (uint32_t at = frames[caller->frame].first_child; at != TD_NONE;
         at = frames[at].next_sibling)
        add_steps(steps, caller->tree, at, start);
}

/* Under a root with no name, the outermost functions come first in their stacks, and its own time
 * belongs with that of unknown code. */
static void add_root(GArray *steps, const Tree *tree) {
    if (*tree->root) {
        add_steps(steps, tree, 0, 0);
        return;
    }
    Step own = {tree, 0, TD_UNKNOWN_NAME, 0, weight_of(tree, 0)};
    if (own.weight > 0)
        g_array_append_val(steps, own);
    add_callees(steps, &own, 0);
}

/* Empties `found` onto `pending`, whose last step is the next to take. */
static void schedule(GArray *pending, GArray *found) {
    g_array_sort(found, by_falling_text);
    g_array_append_vals(pending, found->data, found->len);
    g_array_set_size(found, 0);
}

static void put_merged_trees(GString *out, TdSink *sink, const GPtrArray *trees,
                             const size_t repeats[2]) {
    g_autoptr(GArray) pending = g_array_new(false, false, sizeof(Step));
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(Step));
    g_autoptr(GString) stack = g_string_new(NULL);
    for (guint i = 0; i < trees->len; i++)
        add_root(found, trees->pdata[i]);
    for (schedule(pending, found); pending->len > 0; schedule(pending, found)) {
        Step next = g_array_index(pending, Step, pending->len - 1);
        append_frame(g_string_truncate(stack, next.start), next.name);
        uint64_t weights[2] = {0};
        for (; pending->len > 0; g_array_set_size(pending, pending->len - 1)) {
            const Step *step = &g_array_index(pending, Step, pending->len - 1);
            if (step->start != next.start || by_falling_text(step, &next) != 0)
                break;
            weights[step->tree->column] += step->weight;
            if (step->weight == 0)
                add_callees(found, step, stack->len);
        }
        if (next.weight > 0)
            put_line(out, sink, stack,
                     (uint64_t[]){weights[0] / repeats[0], weights[1] / repeats[1]}, 2);
    }
}

bool td_write_comparison_folded(const TdComparison *comparison, const TdRenderOptions *options,
                                GString *out, GError **error) {
    const TdRun *first = comparison->runs, *last = first + comparison->n_runs - 1;
    g_autoptr(GPtrArray) trees = g_ptr_array_new_with_free_func(tree_free);
    if (!add_trees(trees, first->report, options, comparison->simulated, 0, error) ||
        !add_trees(trees, last->report, options, comparison->simulated, 1, error))
        return false;
    put_merged_trees(out, options->sink, trees, (size_t[]){first->repeats, last->repeats});
    return true;
}
