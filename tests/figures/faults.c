#include "tests/figures/faults.h"

#include <math.h>

#define LEAST_POINTS 7.0
#define SLACK 0.05

static const TdItem *item_at(const TdScene *scene, size_t index) {
    return &g_array_index(scene->items, TdItem, index);
}

static bool meets(TdRect a, TdRect b) {
    return a.y + SLACK < b.y + b.height && b.y + SLACK < a.y + a.height &&
           a.x + SLACK < b.x + b.width && b.x + SLACK < a.x + a.width;
}

static bool holds(TdRect outer, TdRect inner) {
    return inner.x >= outer.x - SLACK && inner.y >= outer.y - SLACK &&
           inner.x + inner.width <= outer.x + outer.width + SLACK &&
           inner.y + inner.height <= outer.y + outer.height + SLACK;
}

static TdRect line_bounds(const TdScene *scene, const TdItem *strokes, size_t index) {
    const TdLine *line = &g_array_index(scene->lines, TdLine, strokes->strokes.first + index);
    double half = strokes->strokes.width / 2;
    double across = line->x1 == line->x2 ? half : 0, down = line->y1 == line->y2 ? half : 0;
    return (TdRect){MIN(line->x1, line->x2) - across, MIN(line->y1, line->y2) - down,
                    fabs(line->x2 - line->x1) + 2 * across, fabs(line->y2 - line->y1) + 2 * down};
}

static bool strikes(const TdScene *scene, const TdItem *strokes, TdRect rect) {
    for (size_t i = 0; i < strokes->strokes.count; i++)
        if (meets(line_bounds(scene, strokes, i), rect))
            return true;
    return false;
}

/* What spoils text `index`, or NULL. Nothing under its own background can. */
static const char *text_fault(const TdScene *scene, size_t index) {
    const TdItem *text = item_at(scene, index);
    if (text->text.font.size * scene->size.zoom < LEAST_POINTS)
        return "is too small";
    bool backed = false;
    for (size_t i = scene->items->len; i-- > 0;) {
        const TdItem *other = item_at(scene, i);
        if (other->kind == TD_ITEM_STROKES) {
            if (!backed && strikes(scene, other, text->rect))
                return "is struck through";
        } else if (i == index || !meets(other->rect, text->rect)) {
            continue;
        } else if (other->kind == TD_ITEM_TEXT) {
            return "meets other text";
        } else if (i > index) {
            return "is painted over";
        } else if (holds(other->rect, text->rect)) {
            backed = true;
        } else if (!backed) {
            return "straddles a box";
        }
    }
    return NULL;
}

static bool is_inside(const TdScene *scene, const TdItem *item) {
    TdRect all = {0, 0, scene->size.width, scene->height};
    if (item->kind != TD_ITEM_STROKES)
        return holds(all, item->rect);
    for (size_t i = 0; i < item->strokes.count; i++)
        if (!holds(all, line_bounds(scene, item, i)))
            return false;
    return true;
}

char *td_scene_faults(const TdScene *scene) {
    GString *faults = g_string_new(NULL);
    for (size_t i = 0; i < scene->items->len; i++) {
        const TdItem *item = item_at(scene, i);
        bool is_text = item->kind == TD_ITEM_TEXT;
        const char *fault = !is_inside(scene, item) ? "leaves the scene"
                            : is_text               ? text_fault(scene, i)
                                                    : NULL;
        if (fault)
            g_string_append_printf(faults, "'%s' at %.1f, %.1f %s\n",
                                   is_text ? item->text.string : "a shape", item->rect.x,
                                   item->rect.y, fault);
    }
    return g_string_free(faults, false);
}
