#include "render/figures/parts/key.h"

enum {
    LINE_HEIGHT = 10,
    LABEL_OFFSET = TD_SWATCH + 3,
    GAP = 9,
};

GArray *td_key_new(void) {
    return g_array_new(false, false, sizeof(TdKeyEntry));
}

void td_key_add(GArray *key, const char *group, const char *label, TdPaint paint) {
    TdKeyEntry entry = {group, label, paint};
    g_array_append_val(key, entry);
}

void td_key_add_nodes(GArray *key, TdSheet *sheet, const TdQuantity *nodes, size_t n_nodes,
                      const bool *used) {
    bool deep = false;
    for (size_t i = 0; i < n_nodes; i++)
        deep |= used[i] && nodes[i].parent >= 0;
    for (size_t i = 0; i < n_nodes; i++) {
        size_t root = i;
        while (nodes[root].parent >= 0)
            root = (size_t)nodes[root].parent;
        if (used[i])
            td_key_add(key, deep ? nodes[root].title : NULL, td_sheet_title(sheet, &nodes[i]),
                       td_node_paint(sheet, nodes, i));
    }
}

void td_key_add_doubts(GArray *key, TdSheet *sheet, TdMarks marks) {
    for (TdMark mark = TD_MARK_FLAGGED + 1; mark <= TD_MARK_OUT_OF_RANGE; mark++) {
        if (!(marks & 1U << mark))
            continue;
        const char *cause = td_mark_cause(mark);
        const char *label =
            td_scene_printf(sheet->scene, "%c%s", g_ascii_toupper(*cause), cause + 1);
        td_key_add(key, NULL, td_sheet_marked(sheet, label, 1U << mark),
                   td_doubted_paint(TD_PLAIN_PAINT, 1U << mark));
    }
}

void td_key_ungroup(GArray *key) {
    for (guint i = 0; i < key->len; i++)
        g_array_index(key, TdKeyEntry, i).group = NULL;
}

typedef struct {
    const char *title; /* or NULL */
    const TdKeyEntry *entries;
    size_t count;
} Group;

/* False past the last one. A group that holds only itself needs no title. */
static bool next_group(const GArray *key, Group *group) {
    const TdKeyEntry *all = (const TdKeyEntry *)key->data;
    size_t first = group->entries ? (size_t)(group->entries - all) + group->count : 0;
    if (first == key->len)
        return false;
    *group = (Group){all[first].group, &all[first], 1};
    while (first + group->count < key->len &&
           g_strcmp0(all[first + group->count].group, group->title) == 0)
        group->count++;
    if (group->count == 1 && g_strcmp0(group->title, all[first].label) == 0)
        group->title = NULL;
    return true;
}

static double entry_width(const TdKeyEntry *entry) {
    return LABEL_OFFSET + td_text_width(TD_SMALL, entry->label);
}

static double title_width(const Group *group) {
    return group->title ? td_text_width(TD_SMALL_BOLD, group->title) : 0;
}

static double column_width(const Group *group) {
    double width = title_width(group);
    for (size_t i = 0; i < group->count; i++)
        width = MAX(width, entry_width(&group->entries[i]));
    return width;
}

static void draw_entry(TdSheet *sheet, const TdKeyEntry *entry, double x, double top) {
    double middle = top + LINE_HEIGHT / 2.0;
    td_paint_swatch(sheet, x, middle, entry->paint);
    x += LABEL_OFFSET;
    td_scene_text(sheet->scene, td_pen(TD_SMALL, TD_INK), x, middle,
                  td_sheet_cut(sheet, TD_SMALL, entry->label, sheet->right - x));
}

static void draw_title(TdSheet *sheet, const char *title, double x) {
    td_scene_text(sheet->scene, td_pen(TD_SMALL_BOLD, TD_INK), x, sheet->y + LINE_HEIGHT / 2.0,
                  td_sheet_cut(sheet, TD_SMALL_BOLD, title, sheet->right - x));
}

static void draw_columns(TdSheet *sheet, const GArray *key, double gap) {
    double x = sheet->left, bottom = sheet->y;
    for (Group group = {0}; next_group(key, &group);) {
        double y = sheet->y;
        if (group.title) {
            draw_title(sheet, group.title, x);
            y += LINE_HEIGHT;
        }
        for (size_t i = 0; i < group.count; i++, y += LINE_HEIGHT)
            draw_entry(sheet, &group.entries[i], x, y);
        bottom = MAX(bottom, y);
        x += column_width(&group) + gap;
    }
    sheet->y = bottom;
}

static void draw_lines(TdSheet *sheet, const GArray *key, double indent) {
    TdFlow flow = {.sheet = sheet};
    bool titled = false;
    for (Group group = {0}; next_group(key, &group); titled = group.title) {
        if (group.title || titled)
            td_flow_end_line(&flow);
        if (group.title)
            draw_title(sheet, group.title, td_flow_place(&flow, indent, LINE_HEIGHT, 5).x);
        double hanging = flow.x;
        for (size_t i = 0; i < group.count; i++) {
            double width = entry_width(&group.entries[i]), room = td_sheet_width(sheet);
            if (group.title && flow.x + width > room && hanging + width <= room) {
                td_flow_end_line(&flow);
                flow.x = hanging;
            }
            TdRect place = td_flow_place(&flow, width, LINE_HEIGHT, sheet->narrow ? 5 : GAP);
            draw_entry(sheet, &group.entries[i], place.x, place.y);
        }
    }
    td_flow_end_line(&flow);
}

void td_draw_key(TdSheet *sheet, const GArray *key) {
    double spare = td_sheet_width(sheet), indent = 0;
    int n_groups = 0;
    for (Group group = {0}; next_group(key, &group); n_groups++) {
        spare -= column_width(&group);
        indent = MAX(indent, title_width(&group));
    }
    if (n_groups > 2 && indent > 0 && spare >= GAP * (n_groups - 1))
        draw_columns(sheet, key, MIN(spare / (n_groups - 1), 2.5 * GAP));
    else
        draw_lines(sheet, key, indent);
    sheet->y += key->len ? 4 : 0;
}
