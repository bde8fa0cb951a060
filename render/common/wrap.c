#include "render/common/wrap.h"

#include <stdbool.h>

typedef struct {
    const char *separator;
    const TdRoom *room;
    double first_width; /* of the first line, in place of the room's */
    bool shortens;      /* a word that is too long for a line */
} Wrapping;

/* A piece that has no line to share, in lines of its own. */
static GStrv break_piece(const char *piece, const Wrapping *how) {
    if (!g_str_equal(how->separator, " "))
        return td_wrap(piece, how->room);
    GStrv lines = g_new0(char *, 2);
    lines[0] = how->shortens ? td_shorten_name(piece, how->room) : g_strdup(piece);
    return lines;
}

static GStrv wrap(const char *text, const Wrapping *how) {
    const TdRoom *room = how->room;
    GPtrArray *lines = g_ptr_array_new();
    g_auto(GStrv) pieces = g_strsplit(text, how->separator, -1);
    for (GStrv piece = pieces; *piece; piece++) {
        char **last = lines->len ? (char **)&lines->pdata[lines->len - 1] : NULL;
        g_autofree char *longer = last ? g_strconcat(*last, how->separator, *piece, NULL) : NULL;
        double width = lines->len == 1 ? how->first_width : room->width;
        if (last && room->measure(longer, room->data) <= width) {
            g_free(*last);
            *last = g_steal_pointer(&longer);
            continue;
        }
        g_autofree char **own = break_piece(*piece, how);
        for (char **line = own; *line; line++)
            g_ptr_array_add(lines, *line);
    }
    if (lines->len == 0)
        g_ptr_array_add(lines, g_strdup(""));
    g_ptr_array_add(lines, NULL);
    return (GStrv)g_ptr_array_free(lines, false);
}

GStrv td_wrap_list(const char *text, const char *separator, const TdRoom *room) {
    return wrap(text, &(Wrapping){separator, room, room->width, .shortens = true});
}

GStrv td_wrap(const char *text, const TdRoom *room) {
    return td_wrap_list(text, " ", room);
}

char *td_wrap_hanging(const char *text, int start, int indent, int columns) {
    TdRoom room = {columns - indent, td_measure_cells, NULL};
    g_auto(GStrv) lines = wrap(text, &(Wrapping){" ", &room, columns - start, .shortens = false});
    g_autofree char *line_break = g_strdup_printf("\n%*s", indent, "");
    return g_strjoinv(line_break, lines);
}
