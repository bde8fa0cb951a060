#include "render/figures/parts/sheet.h"

#include "render/common/wrap.h"

#include <math.h>

enum {
    NARROW_WIDTH = 400
};

/* A paper supplies the space around a single chart. */
static double margin(const TdSheet *sheet) {
    return !sheet->page ? 2 : sheet->narrow ? 4 : 18;
}

void td_sheet_init(TdSheet *sheet, TdScene *scene, const TdRenderOptions *options) {
    *sheet = (TdSheet){.scene = scene,
                       .options = options,
                       .page = options->chart == TD_CHART_REPORT,
                       .narrow = scene->size.width < NARROW_WIDTH,
                       .notes = g_ptr_array_new(),
                       .scratch = g_ptr_array_new_with_free_func(g_free)};
    sheet->left = sheet->y = margin(sheet);
    sheet->right = scene->size.width - margin(sheet);
    sheet->body = (TdFont){sheet->narrow ? TD_SMALL_SIZE : 8, false};
    sheet->strong = (TdFont){sheet->body.size, true};
}

void td_sheet_deinit(TdSheet *sheet) {
    g_ptr_array_unref(sheet->notes);
    g_ptr_array_unref(sheet->scratch);
}

void td_sheet_note(TdSheet *sheet, const char *note) {
    if (!g_ptr_array_find_with_equal_func(sheet->notes, note, g_str_equal, NULL))
        g_ptr_array_add(sheet->notes, (char *)td_scene_keep(sheet->scene, note));
}

/* The bytes of the longest start of `text` that fits. */
static size_t fitting_length(TdFont font, const char *text, double width) {
    const char *end = text;
    while (*end) {
        char character[8] = {0};
        g_utf8_strncpy(character, end, 1);
        width -= td_text_width(font, character);
        if (width < -1e-6)
            break;
        end = g_utf8_next_char(end);
    }
    return end - text;
}

const char *td_sheet_cut(TdSheet *sheet, TdFont font, const char *text, double width) {
    if (!text[fitting_length(font, text, width)])
        return text;
    size_t length = fitting_length(font, text, width - td_text_width(font, "…"));
    return length ? td_scene_printf(sheet->scene, "%.*s…", (int)length, text) : "";
}

static double measure(const char *text, void *font) {
    return td_text_width(*(TdFont *)font, text);
}

const char *td_sheet_marked(TdSheet *sheet, const char *text, TdMarks marks) {
    if (!marks)
        return text;
    sheet->marks |= marks;
    g_autofree char *symbols = td_mark_symbols(marks);
    return td_scene_printf(sheet->scene, "%s%s%s", text, *text ? " " : "", symbols);
}

static double marks_width(TdFont font, TdMarks marks) {
    g_autofree char *symbols = td_mark_symbols(marks);
    return marks ? td_text_width(font, " ") + td_text_width(font, symbols) : 0;
}

const char *td_sheet_name(TdSheet *sheet, TdFont font, const char *name, TdMarks marks,
                          double width) {
    TdRoom room = {width - marks_width(font, marks), measure, &font};
    const char *shortened = td_scene_take(sheet->scene, td_shorten_name(name, &room));
    return *shortened ? td_sheet_marked(sheet, shortened, marks) : "";
}

void td_sheet_names(TdSheet *sheet, TdFont font, const char **names, const TdMarks *marks,
                    size_t count, double width) {
    TdMarks all = 0;
    g_autofree const char **list = g_new0(const char *, count + 1);
    for (size_t i = 0; i < count; i++) {
        list[i] = names[i];
        all |= marks ? marks[i] : 0;
    }
    TdRoom room = {width - marks_width(font, all) + 1e-6, measure, &font};
    g_autofree char **shortened = td_shorten_names(list, &room);
    for (size_t i = 0; i < count; i++)
        names[i] =
            td_sheet_marked(sheet, td_scene_take(sheet->scene, shortened[i]), marks ? marks[i] : 0);
}

const char *td_sheet_title(TdSheet *sheet, const TdQuantity *quantity) {
    if (!quantity->estimate)
        return quantity->title;
    sheet->marks |= 1U << TD_MARK_ESTIMATE;
    return td_scene_printf(sheet->scene, "%s %s", td_mark_symbol(TD_MARK_ESTIMATE),
                           quantity->title);
}

/* There are none for "". */
static GStrv break_lines(TdFont font, double width, const char *text, const char *separator) {
    return *text ? td_wrap_list(text, separator, &(TdRoom){width + 1e-6, measure, &font})
                 : g_new0(char *, 1);
}

static double draw_lines(TdSheet *sheet, TdPen pen, double x, double top, GStrv lines) {
    double pitch = pen.font.size * TD_LEADING;
    for (guint i = 0; lines[i]; i++)
        td_scene_text(sheet->scene, pen, x, top + (i + 0.5) * pitch, lines[i]);
    return g_strv_length(lines) * pitch;
}

double td_wrapped_height(TdFont font, double width, const char *text) {
    g_auto(GStrv) lines = break_lines(font, width, text, " ");
    return g_strv_length(lines) * font.size * TD_LEADING;
}

double td_sheet_wrap(TdSheet *sheet, TdPen pen, double x, double top, double width,
                     const char *text) {
    g_auto(GStrv) lines = break_lines(pen.font, width, text, " ");
    return draw_lines(sheet, pen, x, top, lines);
}

double td_sheet_run_on(TdSheet *sheet, TdPen pen, double x, double top, double width, double indent,
                       const char *text) {
    /* SVG viewers drop a leading space. */
    indent += *text == ' ' ? td_text_width(pen.font, " ") : 0;
    text += strspn(text, " ");
    g_auto(GStrv) lines = break_lines(pen.font, width - indent, text, " ");
    /* A first word that would have to be shortened moves to the next line instead. */
    const char *first = *lines && g_str_has_prefix(text, *lines) ? *lines : "";
    double pitch = pen.font.size * TD_LEADING;
    td_scene_text(sheet->scene, pen, x + indent, top + pitch / 2, first);
    text += strlen(first);
    return pitch + td_sheet_wrap(sheet, pen, x, top + pitch, width, text + strspn(text, " "));
}

void td_sheet_paragraph(TdSheet *sheet, TdFont font, TdColour colour, const char *text) {
    sheet->y += td_sheet_wrap(sheet, td_pen(font, colour), sheet->left, sheet->y,
                              td_sheet_width(sheet), text);
}

/* The legend explains only marks that show, and marked text may have been left out for lack of
 * room. */
static TdMarks drawn_marks(const TdSheet *sheet) {
    TdMarks drawn = 0;
    for (guint i = 0; i < sheet->scene->items->len; i++) {
        const TdItem *item = &g_array_index(sheet->scene->items, TdItem, i);
        for (TdMark mark = 0; item->kind == TD_ITEM_TEXT && mark < TD_N_MARKS; mark++)
            if (strstr(item->text.string, td_mark_symbol(mark)))
                drawn |= 1U << mark;
    }
    return drawn & sheet->marks;
}

void td_sheet_finish(TdSheet *sheet) {
    g_autofree char *legend = td_mark_legend(drawn_marks(sheet));
    g_autoptr(GString) notes = g_string_new(NULL);
    for (size_t i = 0; i < sheet->notes->len; i++)
        g_string_append_printf(notes, "%s%s", i ? " " : "", (char *)sheet->notes->pdata[i]);
    if (sheet->options->bare) {
        if (*legend)
            g_string_append_printf(notes, " Marks: %s.", legend);
        sheet->scene->caption = td_scene_keep(sheet->scene, notes->str);
    } else {
        sheet->y += sheet->page ? 10 : 3;
        g_auto(GStrv) lines =
            break_lines(TD_SMALL, td_sheet_width(sheet), legend, TD_LEGEND_SEPARATOR);
        sheet->y += draw_lines(sheet, td_pen(TD_SMALL, TD_MUTED), sheet->left, sheet->y, lines);
        td_sheet_paragraph(sheet, TD_SMALL, TD_MUTED, notes->str);
    }
    sheet->scene->height = ceil(sheet->y + margin(sheet));
}

void td_sheet_rule(TdSheet *sheet, TdColour colour, double width) {
    /* A box, unlike a stroke, stays sharp in a PNG. */
    TdRect rule = {sheet->left, sheet->y - width / 2, td_sheet_width(sheet), width};
    td_scene_box(sheet->scene, rule, colour, NULL);
}

void td_sheet_heading(TdSheet *sheet, const char *heading, const char *aside) {
    if (!sheet->page)
        return;
    TdFont font = {sheet->narrow ? 9 : 10.5, true};
    sheet->y += sheet->narrow ? 10 : 16;
    double room = td_sheet_width(sheet) - td_text_width(font, heading) - 12;
    bool beside = aside && td_text_width(TD_SMALL, aside) <= room;
    if (beside)
        td_scene_text(sheet->scene, (TdPen){TD_SMALL, TD_MUTED, TD_ALIGN_RIGHT}, sheet->right,
                      sheet->y + font.size * 0.77, aside);
    td_sheet_paragraph(sheet, font, TD_INK, heading);
    if (aside && !beside)
        td_sheet_paragraph(sheet, TD_SMALL, TD_MUTED, aside);
    sheet->y += 1.5;
    td_sheet_rule(sheet, TD_RULE, 0.5);
    sheet->y += 6;
}

void td_flow_end_line(TdFlow *flow) {
    flow->sheet->y += flow->line_height;
    flow->x = flow->line_height = 0;
}

TdRect td_flow_place(TdFlow *flow, double width, double height, double gap) {
    if (flow->x > 0 && flow->x + width > td_sheet_width(flow->sheet) + 1e-6)
        td_flow_end_line(flow);
    TdRect place = {flow->sheet->left + flow->x, flow->sheet->y, width, height};
    flow->x += width + gap;
    flow->line_height = MAX(flow->line_height, height);
    return place;
}

void td_flow_fact(TdFlow *flow, const char *label, TdFont font, const char *value) {
    if (!value || !*value)
        return;
    TdSheet *sheet = flow->sheet;
    double width = MAX(td_text_width(TD_SMALL, label), td_text_width(font, value));
    width = MIN(width + 0.01, td_sheet_width(sheet));
    double top = td_wrapped_height(TD_SMALL, width, label);
    TdRect place = td_flow_place(flow, width, top + td_wrapped_height(font, width, value) + 4,
                                 sheet->narrow ? 10 : 16);
    td_sheet_wrap(sheet, td_pen(TD_SMALL, TD_MUTED), place.x, place.y, width, label);
    td_sheet_wrap(sheet, td_pen(font, TD_INK), place.x, place.y + top, width, value);
}
