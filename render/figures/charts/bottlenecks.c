/* The flame graph of one run, coloured by each frame's bottleneck. */

#include "metrics/verdict.h"
#include "render/common/parallel_words.h"
#include "render/common/sentences.h"
#include "render/figures/charts/charts.h"
#include "render/figures/parts/flame.h"

enum {
    DEFAULT_LEVEL = 2
};

typedef struct {
    TdSheet *sheet;
    const TdCore *core;
    TdStack stack; /* also records the nodes that are used as colours */
    bool any_too_close, any_unflagged, any_partly_waiting, any_mostly_waiting;
    bool waits[TD_N_ACTIVITIES];
} Painter;

static const TdPaint partly_waiting_paint = {0xece4ef, TD_HATCH_NONE};

static TdPaint too_close_paint(const TdSheet *sheet) {
    return sheet->scene->grey ? (TdPaint){0xf4f4f4, TD_HATCH_LEVEL}
                              : (TdPaint){0xaab0b8, TD_HATCH_NONE};
}

static const char *details_of(const Painter *painter, const TdRow *row, int node) {
    TdSheet *sheet = painter->sheet;
    const TdBindingInfo *info = painter->core->info;
    g_autofree char *verdict = td_verdict_text(painter->core, row);
    if (node < 0)
        return td_scene_printf(sheet->scene, "Bottleneck: %s", verdict);
    return td_scene_printf(sheet->scene, "Bottleneck: %s\n%s", verdict,
                           td_describe_value(sheet, &info->quantities[node], row->values[node]));
}

static TdLook look_of(Painter *painter, const TdRow *row) {
    TdMarks marks = td_row_marks(row);
    bool undecided = td_is_undecided(row);
    int node = undecided ? -1 : td_dominant_node(painter->core, row, painter->stack.level);
    TdLook look = {.paint = td_doubted_paint(TD_PLAIN_PAINT, undecided ? marks : 0),
                   .marks = marks,
                   .details = details_of(painter, row, node)};
    if (undecided)
        return look;
    if (row->partly_waits) {
        look.paint = partly_waiting_paint;
        painter->any_partly_waiting = true;
    } else if (painter->sheet->options->fill) {
        look.values = row->values;
        look.paint.fill = 0xe9ebee;
        td_stack_split(&painter->stack, row->values);
    } else if (node >= 0) {
        look.paint = td_node_paint(painter->sheet, painter->stack.nodes, (size_t)node);
        painter->stack.used[node] = true;
    } else if (row->rivals[0] >= 0) {
        look.paint = too_close_paint(painter->sheet);
        painter->any_too_close = true;
    } else {
        painter->any_unflagged = true;
    }
    return look;
}

/* With no categories to show, shade at least tells where the time is spent. The hue is none of
 * theirs. */
static const TdPaint own_time_paints[] = {{0xe8dcc8, TD_HATCH_NONE}, {0xc7a97c, TD_HATCH_NONE}};

static bool is_mostly_own(const TdSheet *sheet, const TdFlame *flame, size_t index) {
    const TdTile *tile = &g_array_index(flame->tiles, TdTile, index);
    const TdFrame *frame = td_flame_frame(flame, index);
    return sheet->options->inverted ? tile->depth == 1 : 2 * frame->self_weight > frame->weight;
}

static TdPaint mostly_waiting_paint(const TdSheet *sheet) {
    return td_swatch_paint(sheet, (TdSwatch){TD_COLOUR_MOSTLY_WAITING, TD_PATTERN_LEVEL});
}

static TdLook look_of_waiting(Painter *painter, const TdRow *row) {
    TdSheet *sheet = painter->sheet;
    if (row->activities[TD_USEFUL] > 0) {
        painter->any_mostly_waiting = true;
        return (TdLook){.paint = mostly_waiting_paint(sheet),
                        .details = td_scene_printf(sheet->scene, "Mostly waiting in %s",
                                                   td_wait_title(row->activity))};
    }
    painter->waits[row->activity] = true;
    return (TdLook){.paint = td_activity_paint(sheet, row->activity),
                    .details = td_time_parts[row->activity].title};
}

static TdLook look_of_tile(Painter *painter, const TdFlame *flame, size_t index) {
    TdSheet *sheet = painter->sheet;
    const TdCore *core = painter->core;
    /* Rows cost an estimate each. */
    bool has_nodes = core->info->n_nodes > 0;
    const TdRow *row = has_nodes || td_core_waits(core) ? td_flame_row(flame, sheet, index) : NULL;
    if (row && row->activity != TD_USEFUL)
        return look_of_waiting(painter, row);
    return has_nodes && row
               ? look_of(painter, row)
               : (TdLook){.paint = own_time_paints[is_mostly_own(sheet, flame, index)]};
}

static GArray *key_of(const Painter *painter) {
    TdSheet *sheet = painter->sheet;
    const TdStack *stack = &painter->stack;
    GArray *key = td_key_new();
    td_key_add_nodes(key, sheet, stack->nodes, stack->n_nodes, stack->used);
    if (!sheet->options->fill || sheet->page)
        td_key_ungroup(key);
    if (painter->any_too_close)
        td_key_add(key, NULL, "Too close to call", too_close_paint(sheet));
    if (painter->any_unflagged)
        td_key_add(key, NULL, "No bottleneck", TD_PLAIN_PAINT);
    if (painter->any_partly_waiting)
        td_key_add(key, NULL, "Partly waiting", partly_waiting_paint);
    if (painter->any_mostly_waiting)
        td_key_add(key, NULL, TD_MOSTLY_WAITING, mostly_waiting_paint(sheet));
    td_key_add_nodes(key, sheet, td_time_parts, TD_N_ACTIVITIES, painter->waits);
    if (stack->n_nodes == 0) {
        td_key_add(key, NULL, "Mostly in its own code", own_time_paints[true]);
        td_key_add(key, NULL, "Mostly in its callees", own_time_paints[false]);
    }
    return key;
}

static const char *caption_of(TdSheet *sheet, const TdCore *core, int weight) {
    const TdBindingInfo *info = core->info;
    const char *width = weight < 0
                            ? td_weight_title(core)
                            : td_scene_printf(sheet->scene, "the %s spent as %s",
                                              td_unit_name(info->quantities[weight].unit),
                                              td_sheet_title(sheet, &info->quantities[weight]));
    bool inverted = sheet->options->inverted;
    const char *colour = info->n_nodes == 0     ? ""
                         : sheet->options->fill ? "; the strip is the breakdown"
                         : sheet->scene->grey   ? "; pattern is the bottleneck"
                                                : "; colour is the bottleneck";
    const char *whose = !*colour   ? ""
                        : inverted ? " of the function at the base"
                                   : ", callees included";
    return td_scene_printf(sheet->scene, "Width is %s%s%s.%s", width, colour, whose,
                           inverted ? " Callers follow the functions that they call." : "");
}

bool td_draw_flame(TdSheet *sheet, const TdReport *report, const TdCore *core, GError **error) {
    const TdBindingInfo *info = core->info;
    const TdRenderOptions *options = sheet->options;
    int weight = td_find_quantity(info->quantities, info->n_nodes, options->weight);
    if (!td_check_frames(core, error))
        return false;
    if (options->weight && weight < 0)
        return td_fail(error, TD_ERROR_UNSUPPORTED,
                       "--weight needs a top-down node that was recorded, and %s is not one",
                       options->weight);

    g_auto(TdFlame) flame = {0};
    td_flame_init(&flame, sheet, core, weight);
    Painter painter = {.sheet = sheet, .core = core};
    td_stack_init(&painter.stack, info->quantities, info->n_nodes,
                  td_shown_level(options, DEFAULT_LEVEL));
    flame.fill = options->fill && info->n_nodes ? &painter.stack : NULL;
    for (size_t i = 0; i < flame.tiles->len; i++)
        if (td_flame_has_row(&flame, i))
            flame.looks[i] = look_of_tile(&painter, &flame, i);

    g_autoptr(GArray) key = key_of(&painter);
    const char *caption = caption_of(sheet, core, weight);
    if (sheet->page)
        td_sheet_heading(sheet, "Flame graph", caption);
    else
        td_sheet_note(sheet, caption);
    if (!report->has_stacks)
        td_sheet_note(
            sheet, "No call stacks were recorded, so the flame graph shows functions by binary.");
    td_draw_flame_with_key(sheet, &flame, key);
    td_stack_deinit(&painter.stack);
    return true;
}
