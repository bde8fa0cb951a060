#include "render/figures/parts/flame.h"

#include "render/common/numbers.h"
#include "render/common/rows.h"

#define LEAST_FRAME_WIDTH 1.6
#define FRAME_GAP 0.75 /* a pixel at 96 dpi */
#define NARROW_PAINT ((TdPaint){0xe8eaed, TD_HATCH_NONE})

enum {
    MOST_ROWS = 44,
    MOST_ROWS_IN_LESS_ROOM = 30,
    LABEL_INSET = 2,
    LEAST_LABEL_WIDTH = 17,
    CUT_ROOM = 3,
    NAME_HEIGHT = 9, /* of a frame's upper part, where the lower has a breakdown or a pattern */
};

static const TdTile *tile_at(const TdFlame *flame, size_t index) {
    return &g_array_index(flame->tiles, TdTile, index);
}

bool td_check_frames(const TdCore *core, GError **error) {
    size_t n_frames = 0;
    if (core)
        td_core_frames(core, &n_frames);
    return n_frames > 1 ||
           td_fail(error, TD_ERROR_UNSUPPORTED,
                   "a flame graph needs samples, as perf record takes them, and there are none");
}

void td_flame_init(TdFlame *flame, const TdSheet *sheet, const TdCore *core, int node) {
    TdTileOptions options = {.inverted = sheet->options->inverted,
                             .node = node,
                             .least_width = LEAST_FRAME_WIDTH / td_sheet_width(sheet),
                             .most_rows = sheet->page || sheet->narrow || sheet->options->fill ||
                                                  sheet->scene->grey
                                              ? MOST_ROWS_IN_LESS_ROOM
                                              : MOST_ROWS};
    *flame = (TdFlame){.core = core, .tiles = td_flame_tiles(core, &options)};
    flame->looks = g_new(TdLook, flame->tiles->len);
    for (size_t i = 0; i < flame->tiles->len; i++)
        flame->looks[i] = (TdLook){.paint = NARROW_PAINT};
}

void td_flame_deinit(TdFlame *flame) {
    g_array_unref(flame->tiles);
    g_free(flame->looks);
}

bool td_flame_has_row(const TdFlame *flame, size_t index) {
    TdTileKind kind = tile_at(flame, index)->kind;
    return kind == TD_TILE_ROOT || kind == TD_TILE_FRAME;
}

const TdFrame *td_flame_frame(const TdFlame *flame, size_t index) {
    size_t n_frames = 0;
    return &td_core_frames(flame->core, &n_frames)[tile_at(flame, index)->frame];
}

const TdRow *td_flame_row(const TdFlame *flame, const TdSheet *sheet, size_t index) {
    const TdTile *tile = tile_at(flame, index);
    if (tile->kind == TD_TILE_ROOT)
        return flame->core->whole;
    if (!sheet->options->inverted)
        return td_core_frame_row(flame->core, tile->frame);
    return td_core_function(flame->core, td_flame_frame(flame, index)->function);
}

static const char *name_of(TdSheet *sheet, const TdFlame *flame, const TdTile *tile) {
    switch (tile->kind) {
    case TD_TILE_ROOT:
        return "all";
    case TD_TILE_FRAME:
        return td_scene_take(sheet->scene, td_function_title(flame->core, tile->function));
    case TD_TILE_NARROW:
        return td_scene_printf(sheet->scene, "%s narrow frames", td_grouped(tile->count).text);
    default:
        return td_scene_printf(sheet->scene, "%s frames folded", td_grouped(tile->count).text);
    }
}

static const char *label_of(TdSheet *sheet, const TdTile *tile, const TdLook *look,
                            const char *name, double room) {
    if (room < LEAST_LABEL_WIDTH &&
        (room < LEAST_LABEL_WIDTH / 2.0 || td_text_width(TD_SMALL, name) > room))
        return "";
    if (tile->kind == TD_TILE_NARROW || tile->kind == TD_TILE_FOLDED) {
        const char *brief = td_scene_printf(sheet->scene, "%u frames", tile->count);
        return td_text_width(TD_SMALL, name) <= room    ? name
               : td_text_width(TD_SMALL, brief) <= room ? brief
                                                        : "";
    }
    double suffix = look->suffix ? td_text_width(TD_SMALL, look->suffix) : 0;
    if (!look->suffix || room - suffix < LEAST_LABEL_WIDTH)
        return td_sheet_name(sheet, TD_SMALL, name, look->marks, room);
    return td_scene_printf(sheet->scene, "%s%s",
                           td_sheet_name(sheet, TD_SMALL, name, look->marks, room - suffix),
                           look->suffix);
}

static void draw_tile(TdSheet *sheet, const TdFlame *flame, size_t index, TdRect rect,
                      bool patterned) {
    const TdTile *tile = tile_at(flame, index);
    const TdLook *look = &flame->looks[index];
    const char *name = name_of(sheet, flame, tile);
    g_autofree char *hover =
        g_strdup_printf("%s\n%s%% of %s%s%s", name,
                        td_fixed(100 * tile->weight / MAX(tile_at(flame, 0)->weight, 1), 1).text,
                        td_weight_title(flame->core), look->details ? "\n" : "",
                        look->details ? look->details : "");

    const char *label = label_of(sheet, tile, look, name, rect.width - 2 * LABEL_INSET);
    TdRect upper = {rect.x, rect.y, rect.width,
                    flame->fill || patterned ? NAME_HEIGHT : rect.height};
    TdRect strip = {rect.x, rect.y + upper.height, rect.width, rect.height - upper.height};
    bool cleared = patterned && *label && !look->values && td_flame_has_row(flame, index);
    td_paint_box(sheet, rect, cleared ? (TdPaint){look->paint.fill, TD_HATCH_NONE} : look->paint,
                 hover);
    if (cleared) {
        td_paint_box(sheet, upper, TD_PAPER_PAINT, NULL);
        td_paint_box(sheet, strip, look->paint, NULL);
    }
    if (look->values)
        td_stack_draw(flame->fill, sheet, strip, look->values, 0, name, TD_STACK_BARE);
    if (sheet->scene->grey && td_flame_has_row(flame, index))
        td_paint_outline(sheet, rect, TD_MUTED, 0.3);
    td_paint_label(sheet, rect.x + LABEL_INSET, rect.y + upper.height / 2,
                   cleared ? TD_PAPER_PAINT : look->paint, label);
}

/* Hatching would bury the names, so in grey each stands on white, over a strip of its pattern. */
static bool is_patterned(const TdSheet *sheet, const TdFlame *flame) {
    for (size_t i = 0; sheet->scene->grey && i < flame->tiles->len; i++)
        if (flame->looks[i].paint.hatch != TD_HATCH_NONE)
            return true;
    return false;
}

static void complete_key(TdSheet *sheet, const TdFlame *flame, GArray *key) {
    TdMarks marks = 0;
    bool any_grouped = false;
    for (size_t i = 0; i < flame->tiles->len; i++) {
        marks |= flame->looks[i].marks;
        any_grouped |= !td_flame_has_row(flame, i);
    }
    td_key_add_doubts(key, sheet, marks);
    if (any_grouped)
        td_key_add(key, NULL, "Narrow or folded frames", NARROW_PAINT);
}

void td_draw_flame_with_key(TdSheet *sheet, const TdFlame *flame, GArray *key) {
    complete_key(sheet, flame, key);
    td_draw_key(sheet, key);

    uint32_t rows = 0;
    bool any_cut = false, icicle = sheet->options->icicle;
    for (size_t i = 0; i < flame->tiles->len; i++) {
        rows = MAX(rows, tile_at(flame, i)->depth + 1);
        any_cut |= tile_at(flame, i)->cut;
    }
    bool patterned = is_patterned(sheet, flame);
    double pitch = flame->fill ? 17 : patterned ? 15.5 : rows <= 12 && !sheet->narrow ? 13 : 10.5;
    double top = sheet->y + (any_cut && !icicle ? CUT_ROOM : 0), width = td_sheet_width(sheet);
    for (size_t i = 0; i < flame->tiles->len; i++) {
        const TdTile *tile = tile_at(flame, i);
        TdRect rect = {sheet->left + tile->x * (width + FRAME_GAP),
                       top + (icicle ? tile->depth : rows - 1 - tile->depth) * pitch,
                       tile->width * (width + FRAME_GAP) - FRAME_GAP,
                       pitch - (flame->fill || patterned ? 1.5 : 0.75)};
        draw_tile(sheet, flame, i, rect, patterned);
        if (tile->cut)
            td_scene_box(sheet->scene,
                         (TdRect){rect.x, icicle ? rect.y + pitch : rect.y - 2, rect.width, 1.2},
                         TD_INK, "Deeper frames are left out");
    }
    sheet->y += rows * pitch + (any_cut ? CUT_ROOM : 0);
    if (any_cut)
        td_sheet_note(sheet, "A dark cap marks a stack that goes deeper than the flame graph.");
}
