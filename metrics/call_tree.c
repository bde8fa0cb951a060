/* The frames of flame graphs, numbered so that equal profiles give equal trees. */
#include "metrics/core.h"

#include <stdlib.h>

struct TdCallTree {
    TdRowSet *set; /* the call tree's, or the functions' where there are no stacks */
    size_t n_frames;
    TdFrame *frames;
    uint32_t *keys; /* by frame; TD_NONE for a binary, which stands for its children */
    TdRow **rows;
};

/* A frame before it has its number. */
typedef struct {
    uint32_t key, function;
    uint32_t parent;
    uint32_t first_child, next_sibling;
    uint32_t order; /* of its label among all labels */
    uint64_t weight;
} Node;

static int by_content(const void *a, const void *b, void *labels) {
    return td_label_compare(td_labels_get(labels, *(const uint32_t *)a),
                            td_labels_get(labels, *(const uint32_t *)b));
}

static uint32_t add_binary(TdCoreState *state, GArray *nodes, TdIndex *binaries,
                           uint32_t function) {
    TdLabels *labels = state->profile->labels;
    TdLabel binary = td_label_as(TD_BY_DSO, td_labels_get(labels, function));
    /* Without a symbol, the label would be that of the binary's [unknown] function. */
    binary.symbol = binary.dso ? td_base_name(binary.dso) : NULL;
    uint32_t label = td_labels_intern(labels, &binary);
    uint32_t node = td_index_get(binaries, label);
    if (node == TD_NONE) {
        node = nodes->len;
        td_index_set(binaries, label, node);
        Node fresh = {.key = TD_NONE, .function = label, .order = label};
        g_array_append_val(nodes, fresh);
    }
    return node;
}

/* Parents come first. Keys with no sample on this core are left out. */
static GArray *gather_nodes(TdCoreState *state, const TdGroups *groups) {
    uint32_t n_keys = td_tally_n_keys(groups->tally);
    GArray *nodes = g_array_sized_new(FALSE, FALSE, sizeof(Node), n_keys);
    g_autofree uint32_t *node_of = g_new0(uint32_t, n_keys);
    TdIndex binaries = {0};
    Node root = {TD_TALLY_ROOT, TD_NONE, TD_NONE, .weight = state->weight};
    g_array_append_val(nodes, root);
    for (uint32_t key = 1; key < n_keys; key++) {
        TdVolume size = td_core_measure(state, groups->tally, &key, 1, NULL);
        if (size.samples == 0)
            continue;
        Node node = {key, groups->group_of[key], node_of[td_tally_parent(groups->tally, key)],
                     .order = td_tally_label(groups->tally, key), .weight = size.weight};
        if (!td_profile_stacks(state->profile)) {
            node.parent = add_binary(state, nodes, &binaries, node.function);
            g_array_index(nodes, Node, node.parent).weight += size.weight;
        }
        node_of[key] = nodes->len;
        g_array_append_val(nodes, node);
    }
    td_index_clear(&binaries);
    return nodes;
}

/* Links each node under its parent in the order of the labels, without sorting the nodes. */
static void link_in_order(TdLabels *labels, Node *nodes, uint32_t n_nodes) {
    uint32_t n_labels = td_labels_count(labels);
    g_autofree uint32_t *sorted = g_new(uint32_t, n_labels + 1);
    g_autofree uint32_t *first_with = g_new0(uint32_t, n_labels + 1);
    g_autofree uint32_t *next_with = g_new(uint32_t, n_nodes);
    uint32_t n_used = 0;
    for (uint32_t i = 1; i < n_nodes; i++) {
        if (!first_with[nodes[i].order])
            sorted[n_used++] = nodes[i].order;
        next_with[i] = first_with[nodes[i].order];
        first_with[nodes[i].order] = i;
    }
    qsort_r(sorted, n_used, sizeof *sorted, by_content, labels);
    while (n_used-- > 0) {
        for (uint32_t i = first_with[sorted[n_used]]; i; i = next_with[i]) {
            nodes[i].next_sibling = nodes[nodes[i].parent].first_child;
            nodes[nodes[i].parent].first_child = i;
        }
    }
}

/* Breadth first, so that the frames themselves are the queue. */
static void number_frames(TdCallTree *tree, const Node *nodes) {
    g_autofree uint32_t *node_of = g_new0(uint32_t, tree->n_frames);
    tree->frames[0] = (TdFrame){TD_NONE, TD_NONE, TD_NONE, 0, TD_NONE, nodes[0].weight, 0};
    for (uint32_t at = 0, next = 1; at < next; at++) {
        TdFrame *frame = &tree->frames[at];
        tree->keys[at] = nodes[node_of[at]].key;
        frame->self_weight = frame->weight;
        for (uint32_t i = nodes[node_of[at]].first_child; i; i = nodes[i].next_sibling, next++) {
            frame->first_child = MIN(frame->first_child, next);
            frame->self_weight -= MIN(frame->self_weight, nodes[i].weight);
            node_of[next] = i;
            tree->frames[next] = (TdFrame){
                .parent = at,
                .first_child = TD_NONE,
                .next_sibling = nodes[i].next_sibling ? next + 1 : TD_NONE,
                .depth = frame->depth + 1,
                .function = nodes[i].function,
                .weight = nodes[i].weight,
            };
        }
    }
}

static TdCallTree *call_tree(TdCoreState *state) {
    if (state->tree)
        return state->tree;
    TdCallTree *tree = state->tree = td_core_allocate(state, 1, sizeof *tree);
    if (td_profile_is_counting(state->profile))
        return tree;
    tree->set = td_core_row_set(state, state->profile->loop_frames ? TD_BY_LOOP : TD_BY_FUNCTION,
                                td_profile_stacks(state->profile) != NULL);
    g_autoptr(GArray) nodes = gather_nodes(state, tree->set->groups);
    link_in_order(state->profile->labels, (Node *)nodes->data, nodes->len);
    tree->n_frames = nodes->len;
    tree->frames = g_new0(TdFrame, tree->n_frames);
    tree->keys = g_new0(uint32_t, tree->n_frames);
    tree->rows = g_new0(TdRow *, tree->n_frames);
    number_frames(tree, (const Node *)nodes->data);
    return tree;
}

void td_core_forget_frames(const TdCore *core) {
    TdCallTree *tree = g_steal_pointer(&core->state->tree);
    if (!tree)
        return;
    for (size_t frame = 0; frame < tree->n_frames; frame++) {
        g_autofree TdRow *row = tree->rows[frame];
        if (row) {
            g_free(row->counts);
            g_free(row->values);
        }
    }
    g_free(tree->frames);
    g_free(tree->keys);
    g_free(tree->rows);
}

const TdFrame *td_core_frames(const TdCore *core, size_t *n_frames) {
    const TdCallTree *tree = call_tree(core->state);
    *n_frames = tree->n_frames;
    return tree->frames;
}

const char *td_core_function_name(const TdCore *core, uint32_t function) {
    if (function == TD_NONE)
        return core->total.name;
    const TdLabel *label = td_labels_get(core->state->profile->labels, function);
    return label->depth ? td_core_function(core, function)->name
                        : td_row_names_function(core->state->names, label);
}

const char *td_core_function_binary(const TdCore *core, uint32_t function) {
    const char *path = td_labels_get(core->state->profile->labels, function)->dso;
    return path ? td_row_names_keep(core->state->names, td_base_name(path)) : NULL;
}

static size_t count_children(const TdCallTree *tree, uint32_t frame) {
    size_t count = 0;
    for (uint32_t i = tree->frames[frame].first_child; i != TD_NONE;
         i = tree->frames[i].next_sibling)
        count++;
    return count;
}

bool td_frame_passes_through(const TdFrame *frames, uint32_t frame) {
    uint32_t child = frames[frame].first_child;
    return child != TD_NONE && frames[child].weight == frames[frame].weight &&
           frames[child].next_sibling == TD_NONE;
}

/* Gives a power of two, which it can find without sorting the frames. */
uint64_t td_least_weight_of(const TdFrame *frames, size_t n_frames, size_t most) {
    size_t by_bits[65] = {0}, wider = 0;
    for (uint32_t i = 0; i < n_frames; i++)
        by_bits[frames[i].weight ? g_bit_storage(frames[i].weight) : 0] +=
            !td_frame_passes_through(frames, i);
    int bits = 64;
    for (; bits > 0 && wider + by_bits[bits] <= most; bits--)
        wider += by_bits[bits];
    return bits < 64 ? (uint64_t)1 << bits : UINT64_MAX;
}

uint64_t td_least_estimated_weight(const TdFrame *frames, size_t n_frames) {
    static const size_t MOST_ESTIMATED = 2000;
    return td_least_weight_of(frames, n_frames, MOST_ESTIMATED);
}

TdFrameKeys td_frame_keys(TdCoreState *state, uint32_t frame) {
    const TdCallTree *tree = call_tree(state);
    /* Siblings have consecutive numbers, so a binary's keys lie side by side. */
    if (tree->keys[frame] == TD_NONE)
        return (TdFrameKeys){tree->set, &tree->keys[tree->frames[frame].first_child],
                             count_children(tree, frame)};
    return (TdFrameKeys){tree->set, &tree->keys[frame], 1};
}

const TdRow *td_core_frame_row(const TdCore *core, uint32_t frame) {
    TdCoreState *state = core->state;
    TdCallTree *tree = call_tree(state);
    if (frame == 0)
        return &core->total;
    if (!tree->rows[frame]) {
        TdFrameKeys own = td_frame_keys(state, frame);
        TdRow *row = tree->rows[frame] = g_new0(TdRow, 1);
        row->counts = g_new0(uint64_t, state->profile->n_events);
        row->values = g_new0(TdValue, core->info->n_quantities);
        td_core_fill_row(state, own.set, own.keys, own.count, row);
        const TdLabel *label = td_labels_get(state->profile->labels, tree->frames[frame].function);
        td_row_names_fill(state->names, td_frame_dimension(label), label, tree->rows[frame]);
    }
    return tree->rows[frame];
}

uint64_t td_core_frame_self(const TdCore *core, uint32_t frame, uint64_t *counts) {
    TdCoreState *state = core->state;
    const TdCallTree *tree = call_tree(state);
    TdTally *tally = tree->set->groups->tally;
    size_t n_children = count_children(tree, frame);
    bool has_own = td_profile_stacks(state->profile) || n_children == 0;
    uint64_t samples = td_core_measure(state, tally, &tree->keys[frame], has_own, counts).samples;
    if (!has_own || n_children == 0)
        return samples;

    g_autofree uint64_t *below = g_new(uint64_t, state->profile->n_events);
    samples -= td_core_measure(state, tally, &tree->keys[tree->frames[frame].first_child],
                               n_children, below)
                   .samples;
    for (size_t event = 0; event < state->profile->n_events; event++)
        counts[event] -= below[event];
    return samples;
}
