#include "render/methods/prose.h"

#include "base/text.h"
#include "render/tables/latex_text.h"

#include <string.h>

enum {
    LONGEST_UNBROKEN = 30 /* characters of a name, which then fit any column */
};

void td_prose_init(TdProse *prose) {
    *prose =
        (TdProse){g_string_new(NULL), g_ptr_array_new(), g_ptr_array_new_with_free_func(g_free)};
}

void td_prose_deinit(TdProse *prose) {
    g_string_free(prose->text, true);
    g_ptr_array_unref(prose->cited);
    g_ptr_array_unref(prose->phrases);
}

void td_say(TdProse *prose, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(prose->text, format, arguments);
    va_end(arguments);
    g_string_append_c(prose->text, '\n');
}

void td_lead_in(TdProse *prose, size_t start, const char *lead) {
    char *first = prose->text->str + start;
    if (*first && !g_ascii_isupper(first[1]))
        *first = g_ascii_tolower(*first);
    g_string_insert(prose->text, (gssize)start, lead);
}

void td_open_paragraph(TdProse *prose) {
    td_say(prose, "{\\sloppy\\emergencystretch=8em\\def\\_{\\textunderscore\\allowbreak}%%");
}

void td_close_paragraph(TdProse *prose) {
    td_say(prose, "\\par}");
}

static const char *keep(TdProse *prose, char *phrase) {
    g_ptr_array_add(prose->phrases, phrase);
    return phrase;
}

const char *td_phrase(TdProse *prose, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *phrase = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return keep(prose, phrase);
}

const char *td_words(TdProse *prose, const char *bytes) {
    g_autofree char *text = td_printable(bytes);
    GString *words = g_string_new(NULL);
    td_latex_escape(words, text);
    return keep(prose, g_string_free(words, false));
}

const char *td_typed(TdProse *prose, const char *bytes) {
    g_autofree char *text = td_printable(bytes);
    GString *typed = g_string_new(NULL);
    const char *piece = text;
    for (const char *at = text, *unbroken = text; *at;) {
        char last = *at;
        at = g_utf8_next_char(at);
        unbroken = last == ' ' || last == '_' ? at : unbroken;
        long length = at - unbroken;
        bool breaks =
            length >= LONGEST_UNBROKEN || (strchr(",/:", last) && *at != ':' &&
                                           length + (long)strcspn(at, " _") > LONGEST_UNBROKEN);
        if (*at && !breaks)
            continue;
        g_autofree char *part = g_strndup(piece, (size_t)(at - piece));
        td_latex_name(typed, part);
        g_string_append(typed, *at ? "\\allowbreak" : "");
        piece = unbroken = at;
    }
    return keep(prose, g_string_free(typed, false));
}

const char *td_listed(TdProse *prose, GPtrArray *phrases) {
    GString *list = g_string_new(NULL);
    for (guint i = 0; i < phrases->len; i++) {
        const char *joint = i + 1 < phrases->len ? ", " : " and ";
        g_string_append_printf(list, "%s%s", i ? joint : "", (const char *)phrases->pdata[i]);
    }
    g_ptr_array_set_size(phrases, 0);
    return keep(prose, g_string_free(list, false));
}

static gboolean same_key(const void *a, const void *b) {
    return g_str_equal(((const TdReference *)a)->key, ((const TdReference *)b)->key);
}

const char *td_cite(TdProse *prose, const TdReference *reference) {
    if (!g_ptr_array_find_with_equal_func(prose->cited, reference, same_key, NULL))
        g_ptr_array_add(prose->cited, (void *)reference);
    return td_phrase(prose, "~\\cite{%s}", reference->key);
}
