#include "render/figures/scene/scene.h"

#include "base/text.h"

TdScene *td_scene_new(TdSize size, bool grey) {
    TdScene *scene = g_new0(TdScene, 1);
    scene->size = size;
    scene->grey = grey;
    scene->items = g_array_new(false, false, sizeof(TdItem));
    scene->lines = g_array_new(false, false, sizeof(TdLine));
    scene->strings = g_string_chunk_new(1 << 14);
    return scene;
}

void td_scene_free(TdScene *scene) {
    g_array_unref(scene->items);
    g_array_unref(scene->lines);
    g_string_chunk_free(scene->strings);
    g_free(scene);
}

/* Hover titles have several lines. */
const char *td_scene_keep(TdScene *scene, const char *text) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autofree char *given = *line;
        *line = td_printable(given);
    }
    g_autofree char *joined = g_strjoinv("\n", lines);
    return g_string_chunk_insert(scene->strings, joined);
}

const char *td_scene_take(TdScene *scene, char *text) {
    g_autofree char *owned = text;
    return td_scene_keep(scene, owned);
}

const char *td_scene_printf(TdScene *scene, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return td_scene_take(scene, text);
}

static TdColour shown_colour(const TdScene *scene, TdColour colour) {
    return scene->grey ? td_colour_grey(colour) : colour;
}

static TdItem *last_item(const TdScene *scene) {
    return scene->items->len ? &g_array_index(scene->items, TdItem, scene->items->len - 1) : NULL;
}

void td_scene_hover(TdScene *scene, const char *hover) {
    if (hover && scene->items->len)
        last_item(scene)->hover = td_scene_keep(scene, hover);
}

void td_scene_box(TdScene *scene, TdRect rect, TdColour colour, const char *hover) {
    if (!(rect.width > 0 && rect.height > 0))
        return;
    TdItem item = {.kind = TD_ITEM_BOX, .colour = shown_colour(scene, colour), .rect = rect};
    g_array_append_val(scene->items, item);
    td_scene_hover(scene, hover);
}

void td_scene_line(TdScene *scene, TdLine line, TdColour colour, double width) {
    TdItem item = {.kind = TD_ITEM_STROKES,
                   .colour = shown_colour(scene, colour),
                   .strokes = {.first = scene->lines->len, .count = 1, .width = width}};
    g_array_append_val(scene->lines, line);
    TdItem *last = last_item(scene);
    if (last && last->kind == item.kind && last->colour == item.colour &&
        last->strokes.width == width)
        last->strokes.count++;
    else
        g_array_append_val(scene->items, item);
}

double td_text_anchor(const TdItem *item) {
    return item->text.align / 2.0;
}

double td_text_x(const TdItem *item) {
    return item->rect.x + td_text_anchor(item) * item->rect.width;
}

double td_text_baseline(const TdItem *item) {
    return item->rect.y + TD_ASCENT * item->text.font.size;
}

double td_scene_text(TdScene *scene, TdPen pen, double x, double middle, const char *text) {
    if (!*text)
        return 0;
    TdItem item = {.kind = TD_ITEM_TEXT,
                   .colour = shown_colour(scene, pen.colour),
                   .text = {td_scene_keep(scene, text), pen.font, pen.align}};
    double width = td_text_width(pen.font, item.text.string);
    /* A little below the line's own middle, so that digits and capitals look centred. */
    item.rect = (TdRect){x - td_text_anchor(&item) * width, middle - 0.45 * pen.font.size, width,
                         (TD_ASCENT + TD_DESCENT) * pen.font.size};
    g_array_append_val(scene->items, item);
    return width;
}
