#include "render/common/wrap.h"

#include <stdbool.h>

/* A piece that has no line to share, in lines of its own. */
static GStrv break_piece(const char *piece, const char *separator, const TdRoom *room) {
    if (!g_str_equal(separator, " "))
        return td_wrap(piece, room);
    GStrv lines = g_new0(char *, 2);
    lines[0] = td_shorten_name(piece, room);
    return lines;
}

GStrv td_wrap_list(const char *text, const char *separator, const TdRoom *room) {
    GPtrArray *lines = g_ptr_array_new();
    g_auto(GStrv) pieces = g_strsplit(text, separator, -1);
    for (GStrv piece = pieces; *piece; piece++) {
        char **last = lines->len ? (char **)&lines->pdata[lines->len - 1] : NULL;
        g_autofree char *longer = last ? g_strconcat(*last, separator, *piece, NULL) : NULL;
        if (last && room->measure(longer, room->data) <= room->width) {
            g_free(*last);
            *last = g_steal_pointer(&longer);
            continue;
        }
        g_autofree char **own = break_piece(*piece, separator, room);
        for (char **line = own; *line; line++)
            g_ptr_array_add(lines, *line);
    }
    if (lines->len == 0)
        g_ptr_array_add(lines, g_strdup(""));
    g_ptr_array_add(lines, NULL);
    return (GStrv)g_ptr_array_free(lines, false);
}

GStrv td_wrap(const char *text, const TdRoom *room) {
    return td_wrap_list(text, " ", room);
}
