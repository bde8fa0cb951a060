#include "render/figures/parts/stack.h"

#include "render/common/numbers.h"

#include <math.h>

/* In percent. Less than this is rounding and clamping, not a part of the node. */
#define LEAST_REMAINDER 0.5
#define MAX_EXTENT 150.0
/* Numbers and whiskers on smaller segments would bury them. */
#define LEAST_SIZEABLE 4.5
#define LEAST_WHISKER_GAP 1.5

#define WHISKER_PITCH (2 * TD_WHISKER_CAP + 0.6)

/* The interval of a segment's own length, hung on its right end. */
typedef struct {
    double low, high;
    size_t lane, row;
} Whisker;

/* Whether it starts a segment of its own. A deeper node does if none of its ancestors was recorded.
 */
static bool is_top(const TdStack *stack, size_t index) {
    const TdQuantity *node = &stack->nodes[index];
    return node->parent < 0 &&
           (node->level == 1 || td_find_quantity(stack->nodes, stack->n_nodes, node->root_id) < 0);
}

void td_stack_init(TdStack *stack, const TdQuantity *nodes, size_t n_nodes, int level) {
    *stack = (TdStack){.nodes = nodes,
                       .n_nodes = n_nodes,
                       .level = level,
                       .unit = n_nodes ? nodes[0].unit : TD_UNIT_SLOTS,
                       .extent = 100,
                       .used = g_new0(bool, n_nodes + 1),
                       .segments = g_array_new(false, false, sizeof(TdSegment))};
    for (size_t i = 0; i < n_nodes; i++)
        if (is_top(stack, i) && nodes[i].stacks) {
            stack->unit = nodes[i].unit;
            stack->n_lanes = 1;
            return;
        }
    stack->apart = true;
    for (size_t i = 0; i < n_nodes; i++)
        stack->n_lanes += is_top(stack, i) && nodes[i].unit == stack->unit;
}

void td_stack_deinit(TdStack *stack) {
    g_free(stack->used);
    g_array_unref(stack->segments);
}

/* Gives the end of the node's segments. */
static double split_node(TdStack *stack, const TdValue *values, size_t node, double start,
                         size_t lane) {
    if (isnan(values[node].value))
        return start;
    const TdQuantity *nodes = stack->nodes;
    guint before = stack->segments->len;
    double covered = start, end = start + MAX(values[node].value, 0);
    for (size_t i = node + 1; i < stack->n_nodes && nodes[node].level < stack->level; i++)
        if (nodes[i].parent == (int)node && nodes[i].stacks && nodes[i].unit == stack->unit)
            covered = split_node(stack, values, i, covered, lane);

    TdSegment segment = {node, covered, end, lane, stack->segments->len > before};
    if (segment.remainder && end - covered < LEAST_REMAINDER)
        return covered;
    g_array_append_val(stack->segments, segment);
    stack->used[node] = true;
    return end;
}

const GArray *td_stack_split(TdStack *stack, const TdValue *values) {
    g_array_set_size(stack->segments, 0);
    double end = 0;
    for (size_t i = 0, lane = 0; i < stack->n_nodes; i++) {
        if (!is_top(stack, i) || stack->nodes[i].unit != stack->unit)
            continue;
        if (stack->apart)
            end = split_node(stack, values, i, 0, lane++);
        else if (stack->nodes[i].stacks)
            end = split_node(stack, values, i, end, 0);
        /* Impossible counts must not squeeze every other bar. */
        stack->extent = CLAMP(end, stack->extent, MAX_EXTENT);
    }
    return stack->segments;
}

static bool is_sizeable(const TdSegment *segment) {
    return segment->end - segment->start >= LEAST_SIZEABLE;
}

static bool touches_any(const GArray *whiskers, const Whisker *whisker) {
    for (guint i = 0; i < whiskers->len; i++) {
        const Whisker *other = &g_array_index(whiskers, Whisker, i);
        if (other->lane == whisker->lane && other->row == whisker->row &&
            other->high + LEAST_WHISKER_GAP > whisker->low)
            return true;
    }
    return false;
}

/* Of the row that was split last. */
static GArray *place_whiskers(const TdStack *stack, const TdValue *values) {
    GArray *whiskers = g_array_new(false, false, sizeof(Whisker));
    for (guint i = 0; i < stack->segments->len; i++) {
        const TdSegment *segment = &g_array_index(stack->segments, TdSegment, i);
        TdValue value = values[segment->node];
        if (segment->remainder || !td_has_interval(value) ||
            !(is_sizeable(segment) || value.high - value.low >= LEAST_SIZEABLE))
            continue;
        Whisker whisker = {segment->start + MAX(value.low, 0), segment->start + value.high,
                           segment->lane, 0};
        while (touches_any(whiskers, &whisker))
            whisker.row++;
        g_array_append_val(whiskers, whisker);
    }
    return whiskers;
}

void td_stack_make_room(TdStack *stack, const TdValue *values, TdMarks marks, bool whiskers) {
    td_stack_split(stack, values);
    stack->marks |= marks;
    g_autoptr(GArray) placed = place_whiskers(stack, values);
    for (guint i = 0; whiskers && !marks && i < placed->len; i++) {
        const Whisker *whisker = &g_array_index(placed, Whisker, i);
        stack->extent = CLAMP(whisker->high, stack->extent, MAX_EXTENT);
        stack->whisker_rows = MAX(stack->whisker_rows, whisker->row + 1);
    }
}

double td_stack_whisker_height(const TdStack *stack) {
    return (double)(stack->n_lanes * stack->whisker_rows) * WHISKER_PITCH;
}

void td_stack_draw_key(const TdStack *stack, TdSheet *sheet, const GArray *further) {
    g_autoptr(GArray) key = td_key_new();
    td_key_add_nodes(key, sheet, stack->nodes, stack->n_nodes, stack->used);
    /* A page's overview has shown which belongs to which. */
    if (sheet->page && stack->level <= 2)
        td_key_ungroup(key);
    if (further)
        g_array_append_vals(key, further->data, further->len);
    /* Otherwise a footnote explains them. */
    if (sheet->options->bare)
        td_key_add_doubts(key, sheet, stack->marks);
    td_draw_key(sheet, key);
    if (stack->n_lanes > 1)
        td_sheet_note(sheet, "These categories can overlap, so they are not stacked.");
}

const char *td_describe_value(TdSheet *sheet, const TdQuantity *quantity, TdValue value) {
    TdUnit unit = quantity->unit;
    g_autofree char *interval =
        !td_has_interval(value)
            ? g_strdup("")
            : g_strdup_printf(" (95%% interval %s to %s)", td_in_unit(value.low, unit).text,
                              td_in_unit(value.high, unit).text);
    return td_scene_printf(sheet->scene, "%s%s: %s%s%s", quantity->title,
                           quantity->estimate ? " (estimate)" : "",
                           td_in_unit(value.value, unit).text, td_unit_words(unit), interval);
}

/* Without the room for its whiskers. */
static TdRect lane_rect(const TdStack *stack, size_t lane, TdRect bar) {
    double lanes = (double)stack->n_lanes;
    return (TdRect){bar.x, bar.y + (double)lane * bar.height / lanes, bar.width,
                    (bar.height - td_stack_whisker_height(stack)) / lanes};
}

static TdRect segment_rect(const TdStack *stack, const TdSegment *segment, TdRect bar) {
    TdAxis axis = {bar.x, bar.width, stack->extent};
    TdRect rect = lane_rect(stack, segment->lane, bar);
    rect.x = td_axis_x(&axis, segment->start);
    rect.width = td_axis_x(&axis, segment->end) - rect.x;
    return rect;
}

static void draw_label(TdStack *stack, TdSheet *sheet, const TdSegment *segment, TdRect bar,
                       TdStackStyle style) {
    TdRect rect = segment_rect(stack, segment, bar);
    double percent = segment->end - segment->start;
    TdNumber number =
        stack->amount ? td_magnitude(stack->amount * percent / 100, false) : td_fixed(percent, 0);
    const char *label =
        style == TD_STACK_NAMED ? td_sheet_title(sheet, &stack->nodes[segment->node]) : number.text;
    double width = td_text_width(TD_SMALL, label);
    TdPaint paint = td_node_paint(sheet, stack->nodes, segment->node);
    /* A label clears the hatching, of which some must stay to tell the segment by. */
    double margins = paint.hatch == TD_HATCH_NONE ? 3 : 6;
    if (is_sizeable(segment) && rect.width >= width + margins && rect.height >= TD_SMALL_SIZE + 0.5)
        td_paint_label(sheet, rect.x + (rect.width - width) / 2, rect.y + rect.height / 2, paint,
                       label);
}

static void draw_whiskers(const TdStack *stack, TdSheet *sheet, TdRect bar, const TdValue *values) {
    TdAxis axis = {bar.x, bar.width, stack->extent};
    g_autoptr(GArray) placed = place_whiskers(stack, values);
    for (guint i = 0; i < placed->len; i++) {
        const Whisker *whisker = &g_array_index(placed, Whisker, i);
        TdRect lane = lane_rect(stack, whisker->lane, bar);
        td_paint_whisker(sheet, td_axis_x(&axis, whisker->low), td_axis_x(&axis, whisker->high),
                         lane.y + lane.height + ((double)whisker->row + 0.5) * WHISKER_PITCH,
                         whisker->high > stack->extent + 1e-6, TD_PAPER_PAINT);
    }
}

void td_stack_draw(TdStack *stack, TdSheet *sheet, TdRect rect, const TdValue *values,
                   TdMarks marks, const char *name, TdStackStyle style) {
    const GArray *split = td_stack_split(stack, values);
    const TdSegment *segments = (const TdSegment *)split->data;
    for (guint i = 0; i < split->len; i++) {
        size_t node = segments[i].node;
        TdRect part = segment_rect(stack, &segments[i], rect);
        g_autofree char *hover =
            g_strconcat(name, "\n", td_describe_value(sheet, &stack->nodes[node], values[node]),
                        segments[i].remainder ? ", of which this is the rest" : "", NULL);
        td_paint_box(sheet, part, td_doubted_paint(td_node_paint(sheet, stack->nodes, node), marks),
                     hover);
        if (sheet->scene->grey && style != TD_STACK_BARE && part.width > 0)
            td_paint_outline(sheet, part, marks ? TD_TIME_COLOUR : TD_INK, 0.3);
    }
    for (guint i = 0; style != TD_STACK_BARE && !marks && i < split->len; i++)
        draw_label(stack, sheet, &segments[i], rect, style);
    if (stack->whisker_rows > 0 && !marks)
        draw_whiskers(stack, sheet, rect, values);
}
