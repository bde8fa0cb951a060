#include "render/common/name_worth.h"

#include "symbols/made_names.h"

#include <string.h>

enum {
    DIFFERENCE_BEFORE = 8, /* characters kept on each side of a difference */
    DIFFERENCE_AFTER = 12,
    LEAST_OF_CLASS = 3, /* characters */
    LEAST_OF_END = 3,
    LONGEST_EXTENSION = 4, /* of a source file */
};

/* The length of text at `at` whose brackets are part of a name, or 0. */
static size_t literal_length(const char *at) {
    static const char *const literals[] = {
        "operator()", "operator<=>", "operator<<",
        "operator>>", "operator<",   "operator>",
        "operator->", "->",          "(anonymous namespace)",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(literals); i++)
        if (*at == *literals[i] && g_str_has_prefix(at, literals[i]))
            return strlen(literals[i]);
    return 0;
}

static size_t find_tag(const char *text, size_t length) {
    const char *pair = g_str_has_suffix(text, "]")   ? "[]"
                       : g_str_has_suffix(text, ")") ? "()"
                                                     : NULL;
    for (size_t at = length, depth = 0; pair && at-- > 2;) {
        depth += text[at] == pair[1];
        if (text[at] == pair[0] && --depth == 0)
            return text[at - 1] == ' ' ? at - 1 : length;
    }
    return length;
}

/* Leaves TD_WORTH_MIDDLE on all that lies outside brackets. */
static void weigh_brackets(TdWeighedName *name) {
    size_t depth = 0, literal_end = 0;
    bool round = false;
    for (size_t at = 0; at < name->tag; at++) {
        literal_end = MAX(literal_end, at + literal_length(name->text + at));
        char byte = name->text[at];
        bool opens = at >= literal_end && (byte == '(' || byte == '<') &&
                     (depth > 0 || at == 0 || byte == '<' || name->text[at - 1] != ' ');
        bool closes = at >= literal_end && (byte == ')' || byte == '>') && depth > 0;
        depth -= closes;
        if (opens && depth == 0)
            round = byte == '(';
        if (depth > 0)
            name->worth[at] = depth > 1 ? TD_WORTH_NESTED
                              : round   ? TD_WORTH_PARAMETER
                                        : TD_WORTH_ARGUMENT;
        else if (opens || closes)
            name->worth[at] = round ? TD_WORTH_PARAMETER_LIST : TD_WORTH_ARGUMENT_LIST;
        else
            name->worth[at] = TD_WORTH_MIDDLE;
        name->depth[at] = (guint8)MIN(depth, G_MAXUINT8);
        depth += opens;
    }
}

/* Only a function template's name starts with a return type. */
static void weigh_return_type(TdWeighedName *name) {
    size_t space = 0;
    for (size_t at = 1; at < name->tag && name->worth[at] != TD_WORTH_PARAMETER_LIST; at++) {
        if (name->depth[at] == 0 && g_str_has_prefix(name->text + at, "operator"))
            break;
        if (name->depth[at] == 0 && g_str_has_prefix(name->text + at, "(anonymous namespace)"))
            at += strlen("(anonymous namespace)") - 1;
        else if (name->depth[at] == 0 && name->text[at] == ' ')
            space = at + 1;
    }
    if (strstr(name->text + space, ">("))
        td_set_worth(name, 0, space, TD_WORTH_NOISE);
}

static void weigh_noise(TdWeighedName *name) {
    static const char *const noise[] = {
        "(anonymous namespace)::", "__cxx11::", "__1::", "[abi:cxx11]"};
    for (size_t i = 0; i < G_N_ELEMENTS(noise); i++)
        for (const char *at = name->text; (at = strstr(at, noise[i])); at++) {
            size_t from = (size_t)(at - name->text);
            td_set_worth(name, from, from + strlen(noise[i]), TD_WORTH_NOISE);
        }
    for (const char *at = name->text; (at = strstr(at, ") const")); at++) {
        size_t from = (size_t)(at - name->text) + 1;
        if (name->worth[from] == TD_WORTH_MIDDLE)
            td_set_worth(name, from, from + strlen(" const"), TD_WORTH_QUALIFIER);
    }
}

/* A lambda or an operator means little without the scope before it. */
static bool ends_scope(const TdWeighedName *name, size_t at) {
    const char *next = name->text + at + 1;
    return at > 0 && name->worth[at] == TD_WORTH_MIDDLE && name->text[at] == ':' &&
           name->text[at - 1] == ':' && *next != '{' && !g_str_has_prefix(next, "operator");
}

static void weigh_scopes(TdWeighedName *name) {
    int worth = TD_WORTH_END;
    for (size_t at = name->tag; at-- > 0;) {
        if (ends_scope(name, at))
            worth = worth == TD_WORTH_END ? TD_WORTH_CLASS : TD_WORTH_OUTER_SCOPE;
        name->worth[at] = (guint16)MIN(name->worth[at], worth);
    }
}

/* In Rust's <a::Type<T> as b::Trait>::method, the type has the place of a class. */
static void weigh_rust_type(TdWeighedName *name) {
    const char *close = g_strrstr(name->text, ">::");
    if (name->text[0] != '<' || !close || name->depth[close - name->text] > 0)
        return;
    size_t end = 1 + strcspn(name->text + 1, "<> "), start = end;
    while (start > 1 && name->text[start - 1] != ':')
        start--;
    td_set_worth(name, start, end, TD_WORTH_CLASS);
    name->worth[0] = name->worth[close - name->text] = TD_WORTH_CLASS;
}

/* In Go's a/b.(*Type).method, the package is an outer scope and the receiver is the class. A plain
 * a/b.function must be told from a file's name, and b.function from a clone's such as b.cold. */
static void weigh_go_scopes(TdWeighedName *name) {
    const char *text = name->text, *end = text + strcspn(text, " :<[");
    const char *receiver = g_strstr_len(text, end - text, ".(*");
    const char *close = receiver ? strstr(receiver, ").") : NULL;
    if (close) {
        size_t from = (size_t)(receiver - text) + 1, to = (size_t)(close - text) + strlen(").");
        td_set_worth(name, 0, from, TD_WORTH_OUTER_SCOPE);
        td_set_worth(name, from, to, TD_WORTH_CLASS);
        memset(name->depth + from, 0, to - from);
        return;
    }
    const char *package =
        g_str_has_prefix(text, "runtime.") ? text : g_strrstr_len(text, end - text, "/");
    const char *dot = package ? memchr(package, '.', (size_t)(end - package)) : NULL;
    if (dot && strspn(dot + 1, G_CSET_a_2_z G_CSET_A_2_Z) > LONGEST_EXTENSION)
        td_set_worth(name, 0, (size_t)(dot - text) + 1, TD_WORTH_OUTER_SCOPE);
}

/* A class is cut from its end, and keeps the signs that show it to be one. */
static void weigh_class(TdWeighedName *name) {
    int place = -LEAST_OF_CLASS;
    for (const char *at = name->text; *at; at = g_utf8_next_char(at)) {
        size_t from = (size_t)(at - name->text);
        if (name->worth[from] != TD_WORTH_CLASS)
            continue;
        int distance = strchr(":<>(*).", *at) ? 0 : ++place;
        td_set_worth(name, from, (size_t)(g_utf8_next_char(at) - name->text),
                     CLAMP(TD_WORTH_CLASS_START - distance, TD_WORTH_CLASS, TD_WORTH_CLASS_START));
    }
}

/* The start says more than the end, so twice as much of it stays. A last letter or two say
 * nothing, so those go together. */
static void weigh_own_name(TdWeighedName *name) {
    int length = 0, place = -1;
    for (const char *at = name->text; *at; at = g_utf8_next_char(at))
        length += name->worth[at - name->text] == TD_WORTH_MIDDLE;
    for (const char *at = name->text; *at; at = g_utf8_next_char(at)) {
        size_t from = (size_t)(at - name->text);
        if (name->worth[from] != TD_WORTH_MIDDLE)
            continue;
        place++;
        int distance = MIN(place, 2 * MAX(length - place, LEAST_OF_END) + 2);
        td_set_worth(name, from, (size_t)(g_utf8_next_char(at) - name->text),
                     MAX(TD_WORTH_END - distance, TD_WORTH_MIDDLE));
    }
}

/* Code without a name is known by its address, and a line by its number. Part of either would be
 * another. */
static void weigh_number(TdWeighedName *name) {
    const char *text = name->text, *address = g_strrstr(text, "0x"), *line = strrchr(text, ':');
    if (address && address > text && !td_is_in_word(address[-1]) &&
        !address[2 + strspn(address + 2, "0123456789abcdef")])
        td_set_worth(name, (size_t)(address - text) - 1, name->length, TD_WORTH_DIFFERENCE);
    else if (line && line[1] && !line[1 + strspn(line + 1, "0123456789")])
        td_set_worth(name, (size_t)(line - text), name->length, TD_WORTH_DIFFERENCE);
}

/* A region is known by its line. Any other tag is cut from its end. */
static void weigh_tag(TdWeighedName *name) {
    const char *tag = name->text + name->tag;
    if (!*tag)
        return;
    td_set_worth(name, name->tag, name->length, TD_WORTH_TAG);
    if (g_str_has_prefix(tag, TD_REGION_MARK)) {
        const char *line = strrchr(tag, ':');
        size_t place = name->tag + strlen(TD_REGION_MARK);
        td_set_worth(name, name->tag + strlen(" ["), place, TD_WORTH_MIDDLE);
        td_set_worth(name, place, line ? (size_t)(line - name->text) : 0, TD_WORTH_REGION_FILE);
        return;
    }
    int worth = TD_WORTH_TAG + 2;
    for (const char *at = tag + strlen(" ["); at[1]; at = g_utf8_next_char(at)) {
        worth = MAX(worth - 1, TD_WORTH_MIDDLE);
        td_set_worth(name, (size_t)(at - name->text), (size_t)(g_utf8_next_char(at) - name->text),
                     MIN(worth, TD_WORTH_TAG));
    }
}

/* Brackets stay or go in pairs. Those of parameters and arguments may go while a word from within
 * them stays, but others may not. */
static void pair_brackets(TdWeighedName *name) {
    static const char opening[] = "([{", closing[] = ")]}";
    g_autoptr(GArray) open = g_array_new(false, false, sizeof(size_t));
    for (size_t at = 0; at < name->length; at++) {
        if (strchr(opening, name->text[at]))
            g_array_append_val(open, at);
        if (!strchr(closing, name->text[at]) || open->len == 0)
            continue;
        size_t from = g_array_index(open, size_t, open->len - 1);
        g_array_set_size(open, open->len - 1);
        int most = MAX(name->worth[from], name->worth[at]);
        bool encloses = name->depth[from] == 0 && name->depth[from + 1] == 0;
        for (size_t inside = from; encloses && inside < at; inside++)
            most = MAX(most, name->worth[inside]);
        name->worth[from] = name->worth[at] = (guint16)most;
    }
}

static bool has_own_name(const TdWeighedName *name) {
    for (size_t at = 0; at < name->length; at++)
        if (name->worth[at] == TD_WORTH_MIDDLE)
            return true;
    return false;
}

TdWeighedName td_weigh_name(const char *text) {
    size_t length = strlen(text);
    TdWeighedName name = {text, length, find_tag(text, length), g_new0(guint16, length + 1),
                          g_new0(guint8, length + 1)};
    weigh_brackets(&name);
    weigh_return_type(&name);
    weigh_noise(&name);
    weigh_scopes(&name);
    weigh_rust_type(&name);
    weigh_go_scopes(&name);
    weigh_class(&name);
    weigh_number(&name);
    if (!has_own_name(&name))
        td_set_worth(&name, 0, name.tag, TD_WORTH_MIDDLE);
    weigh_own_name(&name);
    weigh_tag(&name);
    pair_brackets(&name);
    return name;
}

void td_weighed_name_deinit(TdWeighedName *name) {
    g_free(name->worth);
    g_free(name->depth);
}

void td_keep_difference(TdWeighedName *name, const char *other) {
    const char *text = name->text, *at = text;
    while (*at && g_utf8_get_char(at) == g_utf8_get_char(other + (at - text)))
        at = g_utf8_next_char(at);
    const char *first = at, *last = at;
    if (td_is_in_word(*at) || td_is_in_word(other[at - text]))
        for (int i = 0; i < DIFFERENCE_BEFORE && first > text && td_is_in_word(first[-1]); i++)
            first = g_utf8_prev_char(first);
    while (*last && !td_is_in_word(*last) && first == at && last - at < 2)
        last++;
    for (int i = 0; i < DIFFERENCE_AFTER && td_is_in_word(*last); i++)
        last = g_utf8_next_char(last);

    size_t from = (size_t)(first - text), to = (size_t)(last - text);
    for (const char *kept = first; kept < last; kept = g_utf8_next_char(kept))
        td_set_worth(name, (size_t)(kept - text), (size_t)(g_utf8_next_char(kept) - text),
                     TD_WORTH_DIFFERENCE - (int)ABS(kept - at));
    for (size_t in_tag = name->tag; from > name->tag && in_tag < name->length; in_tag++)
        if (name->worth[in_tag] == TD_WORTH_TAG && !td_is_in_word(text[in_tag]))
            name->worth[in_tag] = TD_WORTH_DIFFERENCE;
    pair_brackets(name);
    if (name->depth[from] == 0)
        return;
    while (from > 0 && name->depth[from] > 0)
        from--;
    while (to < name->length && name->depth[to] > 0)
        to++;
    name->worth[from] = TD_WORTH_DIFFERENCE;
    td_set_worth(name, to, to + (g_str_has_prefix(text + to, ">::") ? 3 : 1), TD_WORTH_DIFFERENCE);
}
