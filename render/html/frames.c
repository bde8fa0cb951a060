/* The call tree for the page. Every frame is there to zoom into, but only the widest have figures
 * of their own: each costs an estimate, and the narrow ones have too few samples for one. */
#include "render/common/names.h"
#include "render/common/rows.h"
#include "render/html/view.h"

enum {
    ESTIMATED_FRAMES = 2000,
    NAME_WIDTH = 40,
};

typedef struct {
    const TdView *view;
    const TdFrame *frames;
    size_t n_frames;
    uint64_t least_weight; /* for figures of its own */
    GHashTable *numbers;   /* a function's number in the core, to 1 + its index on the page */
    GArray *functions;     /* the reverse */
    GArray *estimated;     /* the frames that have figures */
} Tree;

/* A frame that only calls one other has that one's samples, and so its figures. */
static bool passes_through(const Tree *tree, const TdFrame *frame) {
    return frame->first_child != TD_NONE &&
           tree->frames[frame->first_child].weight == frame->weight &&
           tree->frames[frame->first_child].next_sibling == TD_NONE;
}

/* The least power of two that few enough frames reach. */
static uint64_t find_least_weight(const Tree *tree) {
    size_t by_bits[65] = {0}, wider = 0;
    for (const TdFrame *frame = tree->frames; frame < tree->frames + tree->n_frames; frame++)
        by_bits[frame->weight ? g_bit_storage(frame->weight) : 0] += !passes_through(tree, frame);
    int bits = 64;
    for (; bits > 0 && wider + by_bits[bits] <= ESTIMATED_FRAMES; bits--)
        wider += by_bits[bits];
    return bits < 64 ? (uint64_t)1 << bits : UINT64_MAX;
}

static guint function_index(Tree *tree, uint32_t function) {
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(tree->numbers, GUINT_TO_POINTER(function)));
    if (number == 0) {
        number = g_array_append_val(tree->functions, function)->len;
        g_hash_table_insert(tree->numbers, GUINT_TO_POINTER(function), GUINT_TO_POINTER(number));
    }
    return number - 1;
}

static void write_tree(Tree *tree) {
    TdJson *json = tree->view->json;
    td_json_open(json, "frames", '[');
    for (uint32_t at = tree->n_frames ? 0 : TD_NONE; at != TD_NONE;
         at = td_next_frame(tree->frames, at)) {
        const TdFrame *frame = &tree->frames[at];
        bool has_figures = frame->weight >= tree->least_weight;
        td_json_number(json, NULL,
                       td_fixed(at == 0 ? -1.0 : function_index(tree, frame->function), 0));
        td_json_number(json, NULL, td_fixed(frame->depth, 0));
        td_json_number(json, NULL, td_fixed((double)frame->weight, 0));
        td_json_number(json, NULL, td_fixed(has_figures ? tree->estimated->len : -1.0, 0));
        if (has_figures && !passes_through(tree, frame))
            g_array_append_val(tree->estimated, at);
    }
    td_json_close(json, ']');
}

/* Frames are not tested as rows are. A change counts where two sound intervals do not meet. */
static TdChange *frame_changes(const TdView *view, const TdRow *row, uint32_t first_frame) {
    const TdComparedCore *compared = view->compared;
    const TdRow *first = td_core_frame_row(compared->cores[0], first_frame);
    TdChange *changes = g_new0(TdChange, compared->n_quantities + 1);
    for (size_t i = 0; i < compared->n_quantities; i++) {
        const char *id = compared->quantities[i].id;
        const TdValue *before = &first->values[td_core_quantity(compared->cores[0], id)];
        const TdValue *after = &row->values[td_core_quantity(view->core, id)];
        changes[i].delta = after->value - before->value;
        changes[i].significant =
            first->trusted && row->trusted && td_intervals_part(*before, *after);
    }
    return changes;
}

static void write_frame_figures(const Tree *tree) {
    const TdView *view = tree->view;
    g_autofree uint32_t *matches =
        view->compared ? td_compared_frames(view->compared, view->run) : NULL;
    td_json_open(view->json, "frameFigures", '[');
    for (guint i = 0; i < tree->estimated->len; i++) {
        uint32_t frame = g_array_index(tree->estimated, uint32_t, i);
        const TdRow *row = td_core_frame_row(view->core, frame);
        g_autofree TdChange *changes =
            matches && matches[frame] != TD_NONE ? frame_changes(view, row, matches[frame]) : NULL;
        td_json_open(view->json, NULL, '{');
        td_write_figures(view, row, changes);
        td_json_close(view->json, '}');
    }
    td_json_close(view->json, ']');
}

/* Names are compared first, since asking for a function's row estimates it. */
static void write_functions(const Tree *tree, const GPtrArray *rows) {
    const TdView *view = tree->view;
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    for (guint i = 0; view->report->by == TD_BY_FUNCTION && i < rows->len; i++) {
        const TdRow *row = rows->pdata[i];
        g_hash_table_add(names, (char *)row->name);
        g_hash_table_insert(places, (void *)row->label, GUINT_TO_POINTER(i + 1));
    }
    td_json_open(view->json, "functions", '[');
    for (guint i = 0; i < tree->functions->len; i++) {
        uint32_t function = g_array_index(tree->functions, uint32_t, i);
        const char *name = td_core_function_name(view->core, function);
        g_autofree char *whole = td_function_title(view->core, function);
        g_autofree char *title =
            td_shorten_name(whole, &(TdRoom){NAME_WIDTH, td_measure_cells, NULL});
        void *place =
            g_hash_table_contains(names, name)
                ? g_hash_table_lookup(places, td_core_function(view->core, function)->label)
                : NULL;
        td_json_open(view->json, NULL, '{');
        td_json_string(view->json, "name", whole);
        td_json_optional_string(view->json, "title", g_str_equal(whole, title) ? NULL : title);
        td_json_number(view->json, "row", td_fixed(GPOINTER_TO_UINT(place) - 1.0, 0));
        td_json_close(view->json, '}');
    }
    td_json_close(view->json, ']');
}

void td_write_frames(const TdView *view, const GPtrArray *rows) {
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) functions = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GArray) estimated = g_array_new(false, false, sizeof(uint32_t));
    Tree tree = {.view = view, .numbers = numbers, .functions = functions, .estimated = estimated};
    tree.frames = td_core_frames(view->core, &tree.n_frames);
    tree.least_weight = find_least_weight(&tree);
    write_tree(&tree);
    write_frame_figures(&tree);
    write_functions(&tree, rows);
}
