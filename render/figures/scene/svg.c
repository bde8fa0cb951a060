/* cairo's SVG surface turns text into outlines and has no hover titles, so this one is ours. */
#include "render/common/numbers.h"
#include "render/figures/scene/scene.h"

#define EMBEDDED_FAMILY "tdreport Sans"

static void append_number(GString *out, double number) {
    g_string_append(out, td_fixed(number, 2).text);
    while (out->str[out->len - 1] == '0')
        g_string_truncate(out, out->len - 1);
    if (out->str[out->len - 1] == '.')
        g_string_truncate(out, out->len - 1);
}

static void append_attribute(GString *out, const char *name, double number, const char *unit) {
    g_string_append_printf(out, " %s=\"", name);
    append_number(out, number);
    g_string_append(out, unit);
    g_string_append_c(out, '"');
}

static void append_escaped(GString *out, const char *text) {
    g_autofree char *escaped = g_markup_escape_text(text, -1);
    g_string_append(out, escaped);
}

static void append_title(GString *out, const char *title) {
    g_string_append(out, "<title>");
    append_escaped(out, title);
    g_string_append(out, "</title>");
}

static void append_box(GString *out, const TdItem *item) {
    g_string_append(out, "<rect");
    append_attribute(out, "x", item->rect.x, "");
    append_attribute(out, "y", item->rect.y, "");
    append_attribute(out, "width", item->rect.width, "");
    append_attribute(out, "height", item->rect.height, "");
    g_string_append_printf(out, " fill=\"#%06x\"", item->colour);
    if (item->hover) {
        g_string_append(out, " pointer-events=\"all\">");
        append_title(out, item->hover);
    }
    g_string_append(out, item->hover ? "</rect>\n" : "/>\n");
}

static void append_point(GString *out, char command, double x, double y) {
    g_string_append_c(out, command);
    append_number(out, x);
    g_string_append_c(out, ' ');
    append_number(out, y);
}

static void append_strokes(GString *out, const TdScene *scene, const TdItem *item) {
    g_string_append_printf(out, "<path fill=\"none\" stroke=\"#%06x\"", item->colour);
    append_attribute(out, "stroke-width", item->strokes.width, "");
    g_string_append(out, " d=\"");
    for (size_t i = 0; i < item->strokes.count; i++) {
        const TdLine *line = &g_array_index(scene->lines, TdLine, item->strokes.first + i);
        append_point(out, 'M', line->x1, line->y1);
        append_point(out, 'L', line->x2, line->y2);
    }
    g_string_append(out, "\"/>\n");
}

static void append_text(GString *out, const TdItem *item) {
    static const char *const anchors[] = {"", " text-anchor=\"middle\"", " text-anchor=\"end\""};
    if (item->hover) {
        g_string_append(out, "<g pointer-events=\"all\">");
        append_title(out, item->hover);
    }
    g_string_append(out, "<text");
    append_attribute(out, "x", td_text_x(item), "");
    append_attribute(out, "y", td_text_baseline(item), "");
    append_attribute(out, "font-size", item->text.font.size, "");
    g_string_append_printf(out, " fill=\"#%06x\"%s%s>", item->colour, anchors[item->text.align],
                           item->text.font.bold ? " font-weight=\"bold\"" : "");
    append_escaped(out, item->text.string);
    g_string_append(out, item->hover ? "</text></g>\n" : "</text>\n");
}

static void append_font_face(GString *out, const TdScene *scene, bool bold) {
    g_autoptr(GString) used = g_string_new(NULL);
    for (size_t i = 0; i < scene->items->len; i++) {
        const TdItem *item = &g_array_index(scene->items, TdItem, i);
        if (item->kind == TD_ITEM_TEXT && item->text.font.bold == bold)
            g_string_append(used, item->text.string);
    }
    g_autoptr(GBytes) font = used->len ? td_font_subset(bold, used->str) : NULL;
    if (!font)
        return;
    g_autofree char *data = g_base64_encode(g_bytes_get_data(font, NULL), g_bytes_get_size(font));
    g_string_append_printf(out,
                           "@font-face{font-family:'" EMBEDDED_FAMILY "';font-weight:%s;"
                           "src:url(data:font/ttf;base64,%s)}\n",
                           bold ? "bold" : "normal", data);
}

/* Editors take the first family, so it is one that people have and can type any letter in. The
 * embedded subset serves browsers that have none of the three. */
static void append_opening(GString *out, const TdScene *scene) {
    const TdSize *size = &scene->size;
    double scale = size->zoom * (size->in_pixels ? size->dpi / 72 : 1);
    const char *unit = size->in_pixels ? "px" : "pt";
    g_string_append(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                         "<svg xmlns=\"http://www.w3.org/2000/svg\"");
    append_attribute(out, "width", size->width * scale, unit);
    append_attribute(out, "height", scene->height * scale, unit);
    g_string_append(out, " viewBox=\"0 0");
    append_point(out, ' ', size->width, scene->height);
    g_string_append(out, "\" font-family=\"Arial,'Liberation Sans',Helvetica,'" EMBEDDED_FAMILY
                         "',sans-serif\" text-rendering=\"geometricPrecision\""
                         " pointer-events=\"none\">\n");
    append_title(out, scene->title);
    g_string_append(out, "\n<style>\n");
    append_font_face(out, scene, false);
    append_font_face(out, scene, true);
    g_string_append(out, "</style>\n");
    append_box(out, &(TdItem){.colour = 0xffffff, .rect = {0, 0, size->width, scene->height}});
}

bool td_scene_svg(const TdScene *scene, GString *out, G_GNUC_UNUSED GError **error) {
    append_opening(out, scene);
    for (size_t i = 0; i < scene->items->len; i++) {
        const TdItem *item = &g_array_index(scene->items, TdItem, i);
        if (item->kind == TD_ITEM_BOX)
            append_box(out, item);
        else if (item->kind == TD_ITEM_STROKES)
            append_strokes(out, scene, item);
        else
            append_text(out, item);
    }
    g_string_append(out, "</svg>\n");
    return true;
}
