/* The loop forest of a depth-first search: a block heads a loop if a descendant jumps back to it.
 * Loops are collapsed from the inside out. Every other edge is held back until the common ancestor
 * of its ends is reached, so that it is looked at once even where the flow is irreducible. */
#include "disassembly/flow.h"

#define NONE TD_CODE_NONE

typedef struct {
    uint32_t from, to;
    uint32_t next; /* in whichever list holds it */
} Edge;

typedef struct {
    uint32_t root;                 /* of its search; NONE until it is visited */
    uint32_t parent, next_edge;    /* in the search */
    uint32_t back, held, incoming; /* lists of edges */
    uint32_t header;               /* of the nearest loop around it that it does not head */
    bool irreducible;
} Node;

typedef struct {
    TdCode *code;
    Node *nodes;
    Edge *edges;
    uint32_t *order, n_visited; /* preorder */
    uint32_t *sets;             /* union-find */
} Forest;

static uint32_t find(uint32_t *sets, uint32_t block) {
    while (sets[block] != block)
        block = sets[block] = sets[sets[block]];
    return block;
}

static void push(Forest *forest, uint32_t *list, uint32_t edge) {
    forest->edges[edge].next = *list;
    *list = edge;
}

static uint32_t pop(Forest *forest, uint32_t *list) {
    uint32_t edge = *list;
    *list = forest->edges[edge].next;
    return edge;
}

static void visit(Forest *forest, uint32_t block, uint32_t parent, uint32_t root) {
    forest->nodes[block] =
        (Node){root, parent, forest->code->successors.starts[block], NONE, NONE, NONE, NONE, false};
    forest->sets[block] = block;
    forest->order[forest->n_visited++] = block;
}

/* A finished block joins its parent's set, so find() gives its nearest unfinished ancestor. */
static void search(Forest *forest, uint32_t root) {
    const TdEdges *successors = &forest->code->successors;
    if (forest->nodes[root].root != NONE)
        return;
    visit(forest, root, NONE, root);
    for (uint32_t at = root; at != NONE;) {
        Node *node = &forest->nodes[at];
        if (node->next_edge == successors->starts[at + 1]) {
            forest->sets[at] = at == root ? root : node->parent;
            at = node->parent;
            continue;
        }
        uint32_t edge = node->next_edge++, to = successors->blocks[edge];
        forest->edges[edge] = (Edge){at, to, NONE};
        if (forest->nodes[to].root == NONE) {
            push(forest, &node->held, edge);
            visit(forest, to, at, root);
            at = to;
        } else if (forest->nodes[to].root == root) {
            uint32_t ancestor = find(forest->sets, to);
            Node *common = &forest->nodes[ancestor];
            push(forest, ancestor == to ? &common->back : &common->held, edge);
        }
    }
}

static void collapse(Forest *forest, uint32_t header) {
    Node *nodes = forest->nodes;
    while (nodes[header].held != NONE) {
        uint32_t edge = pop(forest, &nodes[header].held), to = forest->edges[edge].to;
        uint32_t entered = find(forest->sets, to);
        for (uint32_t around = nodes[to].header; around != NONE && !nodes[around].irreducible;
             around = nodes[around].header)
            nodes[around].irreducible = true;
        nodes[entered].irreducible |= entered != to;
        push(forest, &nodes[entered].incoming, edge);
    }
    for (uint32_t work = nodes[header].back; work != NONE;) {
        uint32_t member = find(forest->sets, forest->edges[pop(forest, &work)].from);
        if (member == header)
            continue;
        forest->sets[member] = nodes[member].header = header;
        while (nodes[member].incoming != NONE)
            push(forest, &work, pop(forest, &nodes[member].incoming));
    }
}

static void number_loops(Forest *forest) {
    TdCode *code = forest->code;
    GArray *loops = g_array_new(false, false, sizeof(TdLoop));
    for (uint32_t i = 0; i < code->n_blocks; i++) {
        const Node *node = &forest->nodes[forest->order[i]];
        TdBasicBlock *block = &code->blocks[forest->order[i]];
        block->loop = node->header == NONE ? NONE : code->blocks[node->header].loop;
        if (node->back == NONE)
            continue;
        TdLoop loop = {block->first, block->last, block->loop, 1, true, node->irreducible};
        if (loop.parent != NONE) {
            TdLoop *parent = &g_array_index(loops, TdLoop, loop.parent);
            /* In a tangle, such as a threaded interpreter, nesting is an accident of the search. */
            if (parent->irreducible && loop.irreducible)
                continue;
            parent->innermost = false;
            loop.depth += parent->depth;
        }
        block->loop = loops->len;
        g_array_append_val(loops, loop);
    }
    code->n_loops = loops->len;
    code->loops = (void *)g_array_free(loops, false);
}

/* How likely the branch that ends a block is to be its loop's own condition. */
static int rank_as_test(const TdCode *code, uint32_t block) {
    uint32_t loop = code->blocks[block].loop, header = code->block_of[code->loops[loop].header];
    const TdEdges *successors = &code->successors;
    bool repeats = false, leaves = false;
    for (uint32_t e = successors->starts[block]; e < successors->starts[block + 1]; e++) {
        uint32_t to = successors->blocks[e], other = code->blocks[to].loop;
        repeats |= to == header;
        leaves |= other == NONE || (other != loop && code->loops[other].parent != loop);
    }
    return leaves && repeats ? 4 : leaves && block == header ? 3 : leaves ? 2 : repeats;
}

static void choose_tests(TdCode *code) {
    g_autofree int *best = g_new0(int, code->n_loops);
    for (uint32_t b = 0; b < code->n_blocks; b++) {
        uint32_t loop = code->blocks[b].loop;
        int rank = loop == NONE ? 0 : rank_as_test(code, b);
        if (rank && rank >= best[loop]) {
            best[loop] = rank;
            code->loops[loop].test = code->blocks[b].last;
        }
    }
}

void td_find_loops(TdCode *code) {
    uint32_t n = code->n_blocks;
    g_autofree Node *nodes = g_new0(Node, n);
    g_autofree Edge *edges = g_new(Edge, code->successors.starts[n]);
    g_autofree uint32_t *order = g_new0(uint32_t, n), *sets = g_new(uint32_t, n);
    Forest forest = {code, nodes, edges, order, 0, sets};
    for (uint32_t b = 0; b < n; b++)
        nodes[b].root = NONE;
    search(&forest, code->block_of[code->entry]);
    /* Exception handlers, and the cases of tables that could not be read, have loops too. */
    for (uint32_t b = 0; b < n; b++)
        if (!td_edge_count(&code->predecessors, b))
            search(&forest, b);
    for (uint32_t b = 0; b < n; b++)
        search(&forest, b);

    for (uint32_t b = 0; b < n; b++)
        sets[b] = b;
    for (uint32_t i = n; i-- > 0;)
        collapse(&forest, order[i]);
    number_loops(&forest);
    choose_tests(code);
}
