/* Each byte of a name gets a worth: how much it helps a reader to know the function. Shortening
 * drops all bytes below some worth, and takes the lowest such limit at which the rest fits. */
#include "render/common/names.h"

#include "symbols/made_names.h"

#include <stdbool.h>
#include <string.h>

enum {
    WORTH_NOISE,     /* return types, inline namespaces, ABI tags */
    WORTH_NESTED,    /* inside two or more brackets */
    WORTH_PARAMETER, /* inside round brackets */
    WORTH_ARGUMENT,  /* inside other brackets */
    WORTH_QUALIFIER, /* const, after the parameters */
    WORTH_PARAMETER_LIST,
    WORTH_FIRST_SCOPE,
    WORTH_LAST_SCOPE = WORTH_FIRST_SCOPE + 8,
    WORTH_ARGUMENT_LIST,
    WORTH_CLASS,
    WORTH_MIDDLE, /* of the function's own name; its ends are worth more */
    WORTH_END = WORTH_MIDDLE + 256,
    WORTH_DIFFERENCE = WORTH_END - 4,
};

enum {
    DIFFERENCE_BEFORE = 8, /* characters kept on each side of a difference */
    DIFFERENCE_AFTER = 12,
    MAX_DIFFERENCES = 4,
};

typedef struct {
    const char *text;
    size_t length;
    guint16 *worth;
    guint8 *depth; /* brackets around each byte; a bracket lies outside itself */
} Name;

const TdRoom td_room_in_sentence = {56, td_measure_cells, NULL};

double td_measure_cells(const char *text, G_GNUC_UNUSED void *data) {
    int cells = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        if (character < 0x80 || !g_unichar_iszerowidth(character))
            cells += character >= 0x80 && g_unichar_iswide(character) ? 2 : 1;
    }
    return cells;
}

static bool is_word(char byte) {
    return g_ascii_isalnum(byte) || (byte & 0x80);
}

static void set_worth(Name *name, size_t from, size_t to, int worth) {
    for (size_t at = from; at < to; at++)
        name->worth[at] = (guint16)worth;
}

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

/* Leaves WORTH_MIDDLE on all that lies outside brackets. */
static void weigh_brackets(Name *name) {
    size_t depth = 0, literal_end = 0;
    bool round = false;
    for (size_t at = 0; at < name->length; at++) {
        literal_end = MAX(literal_end, at + literal_length(name->text + at));
        char byte = name->text[at];
        bool opens = at >= literal_end && (byte == '(' || byte == '<');
        bool closes = at >= literal_end && (byte == ')' || byte == '>') && depth > 0;
        depth -= closes;
        if (opens && depth == 0)
            round = byte == '(';
        if (depth > 0)
            name->worth[at] = depth > 1 ? WORTH_NESTED : round ? WORTH_PARAMETER : WORTH_ARGUMENT;
        else if (opens || closes)
            name->worth[at] = round ? WORTH_PARAMETER_LIST : WORTH_ARGUMENT_LIST;
        else
            name->worth[at] = WORTH_MIDDLE;
        name->depth[at] = (guint8)MIN(depth, G_MAXUINT8);
        depth += opens;
    }
}

/* Only a function template's name starts with a return type. */
static void weigh_return_type(Name *name) {
    size_t space = 0;
    for (size_t at = 1; at < name->length && name->worth[at] != WORTH_PARAMETER_LIST; at++) {
        if (name->depth[at] == 0 && g_str_has_prefix(name->text + at, "operator"))
            break;
        if (name->depth[at] == 0 && g_str_has_prefix(name->text + at, "(anonymous namespace)"))
            at += strlen("(anonymous namespace)") - 1;
        else if (name->depth[at] == 0 && name->text[at] == ' ')
            space = at + 1;
    }
    if (strstr(name->text + space, ">("))
        set_worth(name, 0, space, WORTH_NOISE);
}

static void weigh_noise(Name *name) {
    static const char *const noise[] = {
        "(anonymous namespace)::", "__cxx11::", "__1::", "[abi:cxx11]"};
    for (size_t i = 0; i < G_N_ELEMENTS(noise); i++)
        for (const char *at = name->text; (at = strstr(at, noise[i])); at++) {
            size_t from = (size_t)(at - name->text);
            set_worth(name, from, from + strlen(noise[i]), WORTH_NOISE);
        }
    for (const char *at = name->text; (at = strstr(at, ") const")); at++) {
        size_t from = (size_t)(at - name->text) + 1;
        if (name->worth[from] == WORTH_MIDDLE)
            set_worth(name, from, from + strlen(" const"), WORTH_QUALIFIER);
    }
}

/* A lambda or an operator means little without the scope before it. */
static bool ends_scope(const Name *name, size_t at) {
    const char *next = name->text + at + 1;
    return at > 0 && name->worth[at] == WORTH_MIDDLE && name->text[at] == ':' &&
           name->text[at - 1] == ':' && *next != '{' && !g_str_has_prefix(next, "operator");
}

static void weigh_scopes(Name *name) {
    int worth = WORTH_END;
    for (size_t at = name->length; at-- > 0;) {
        if (ends_scope(name, at))
            worth = worth == WORTH_END     ? WORTH_CLASS
                    : worth == WORTH_CLASS ? WORTH_LAST_SCOPE
                                           : MAX(worth - 1, WORTH_FIRST_SCOPE);
        name->worth[at] = (guint16)MIN(name->worth[at], worth);
    }
}

/* In Rust's <a::Type<T> as b::Trait>::method, the type has the place of a class. */
static void weigh_rust_type(Name *name) {
    const char *close = g_strrstr(name->text, ">::");
    if (name->text[0] != '<' || !close || name->depth[close - name->text] > 0)
        return;
    size_t end = 1 + strcspn(name->text + 1, "<> "), start = end;
    while (start > 1 && name->text[start - 1] != ':')
        start--;
    set_worth(name, start, end, WORTH_CLASS);
    name->worth[0] = name->worth[close - name->text] = WORTH_CLASS;
}

/* The start says more than the end, so twice as much of it stays. */
static void weigh_own_name(Name *name) {
    int length = 0, place = -1;
    for (const char *at = name->text; *at; at = g_utf8_next_char(at))
        length += name->worth[at - name->text] == WORTH_MIDDLE;
    for (const char *at = name->text; *at; at = g_utf8_next_char(at)) {
        size_t from = (size_t)(at - name->text);
        if (name->worth[from] != WORTH_MIDDLE)
            continue;
        place++;
        int distance = MIN(place, 2 * (length - place) + 2);
        set_worth(name, from, (size_t)(g_utf8_next_char(at) - name->text),
                  MAX(WORTH_END - distance, WORTH_MIDDLE));
    }
}

/* A region is known by its line, and a function without a name by its address. */
static void weigh_place(Name *name) {
    const char *text = name->text, *region = strstr(text, TD_REGION_MARK);
    const char *line = region ? strrchr(region, ':') : NULL, *address = g_strrstr(text, "+0x");
    if (line)
        set_worth(name, (size_t)(region - text) + strlen(TD_REGION_MARK), (size_t)(line - text),
                  WORTH_LAST_SCOPE);
    else if (address && !address[3 + strspn(address + 3, "0123456789abcdef")])
        set_worth(name, (size_t)(address - text), name->length, WORTH_DIFFERENCE);
}

static bool has_own_name(const Name *name) {
    for (size_t at = 0; at < name->length; at++)
        if (name->worth[at] == WORTH_MIDDLE)
            return true;
    return false;
}

static Name name_new(const char *text) {
    size_t length = strlen(text);
    Name name = {text, length, g_new0(guint16, length + 1), g_new0(guint8, length + 1)};
    weigh_brackets(&name);
    weigh_return_type(&name);
    weigh_noise(&name);
    weigh_scopes(&name);
    weigh_rust_type(&name);
    weigh_place(&name);
    if (!has_own_name(&name))
        set_worth(&name, 0, length, WORTH_MIDDLE);
    weigh_own_name(&name);
    return name;
}

static void name_clear(Name *name) {
    g_free(name->worth);
    g_free(name->depth);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Name, name_clear)

/* What is left without whole brackets or leading scopes is still a name, and needs no ellipsis. */
static bool gap_shows(const Name *name, size_t from, size_t to) {
    int most = 0;
    for (size_t at = from; at < to; at++)
        most = MAX(most, name->worth[at]);
    if (from == 0)
        return most >= WORTH_MIDDLE || (is_word(name->text[to - 1]) && is_word(name->text[to]));
    return most != WORTH_NOISE && most != WORTH_QUALIFIER && most != WORTH_PARAMETER_LIST &&
           most != WORTH_ARGUMENT_LIST;
}

static char *cut(const Name *name, int least_worth) {
    GString *kept = g_string_new(NULL);
    for (size_t at = 0; at < name->length;) {
        size_t from = at;
        while (at < name->length && name->worth[at] < least_worth)
            at++;
        if (at == from)
            g_string_append_c(kept, name->text[at++]);
        else if (gap_shows(name, from, at))
            g_string_append(kept, "…");
    }
    return g_string_free(kept, false);
}

static bool fits(const char *text, const TdRoom *room) {
    return room->measure(text, room->data) <= room->width;
}

static char *fit(const Name *name, const TdRoom *room) {
    char *best = g_strdup("");
    for (int low = WORTH_NOISE + 1, high = WORTH_END; low <= high;) {
        int middle = (low + high) / 2;
        char *text = cut(name, middle);
        if (fits(text, room)) {
            g_free(best);
            best = text;
            high = middle - 1;
        } else {
            g_free(text);
            low = middle + 1;
        }
    }
    return best;
}

char *td_shorten_name(const char *name, const TdRoom *room) {
    if (fits(name, room))
        return g_strdup(name);
    g_auto(Name) weighed = name_new(name);
    return fit(&weighed, room);
}

GStrv td_shorter_names(const char *name, const TdRoom *room) {
    static const int stages[] = {WORTH_FIRST_SCOPE, WORTH_ARGUMENT_LIST, WORTH_CLASS, WORTH_MIDDLE};
    GStrv shorter = g_new0(char *, G_N_ELEMENTS(stages) + 2);
    if (fits(name, room) && !strpbrk(name, "(<:"))
        return shorter;
    g_auto(Name) weighed = name_new(name);
    size_t count = 0;
    if (!fits(name, room))
        shorter[count++] = fit(&weighed, room);
    for (size_t i = 0; i < G_N_ELEMENTS(stages); i++) {
        g_autofree char *text = cut(&weighed, stages[i]);
        const char *last = count > 0 ? shorter[count - 1] : name;
        if (room->measure(text, room->data) < room->measure(last, room->data))
            shorter[count++] = g_steal_pointer(&text);
    }
    return shorter;
}

/* Raises the word in which `name` parts from `other`, and the outer brackets around it. */
static void keep_difference(Name *name, const char *other) {
    const char *text = name->text, *at = text;
    while (*at && g_utf8_get_char(at) == g_utf8_get_char(other + (at - text)))
        at = g_utf8_next_char(at);
    const char *first = at, *last = at;
    if (is_word(*at) || is_word(other[at - text]))
        for (int i = 0; i < DIFFERENCE_BEFORE && first > text && is_word(first[-1]); i++)
            first = g_utf8_prev_char(first);
    while (*last && !is_word(*last) && first == at && last - at < 2)
        last++;
    for (int i = 0; i < DIFFERENCE_AFTER && is_word(*last); i++)
        last = g_utf8_next_char(last);

    size_t from = (size_t)(first - text), to = (size_t)(last - text);
    for (const char *kept = first; kept < last; kept = g_utf8_next_char(kept))
        set_worth(name, (size_t)(kept - text), (size_t)(g_utf8_next_char(kept) - text),
                  WORTH_DIFFERENCE - (int)ABS(kept - at));
    if (name->depth[from] == 0)
        return;
    while (from > 0 && name->depth[from] > 0)
        from--;
    while (to < name->length && name->depth[to] > 0)
        to++;
    name->worth[from] = WORTH_DIFFERENCE;
    set_worth(name, to, to + (g_str_has_prefix(text + to, ">::") ? 3 : 1), WORTH_DIFFERENCE);
}

typedef struct {
    const char *text;
    char *shortened;
    Name weighed; /* zeroed if the text fits */
} Entry;

static int by_shortened_then_whole(const void *left, const void *right) {
    const Entry *a = *(Entry *const *)left, *b = *(Entry *const *)right;
    int order = strcmp(a->shortened, b->shortened);
    return order ? order : strcmp(a->text, b->text);
}

/* How far two names agree, if they differ and yet were shortened to the same text; else -1. */
static long shared_start(const Entry *a, const Entry *b) {
    if (!g_str_equal(a->shortened, b->shortened) || g_str_equal(a->text, b->text))
        return -1;
    long length = 0;
    while (a->text[length] == b->text[length])
        length++;
    return length;
}

/* Once sorted, the twin that is most like a name stands next to it. False if there were none. */
static bool part_twins(GPtrArray *order, const TdRoom *room) {
    g_ptr_array_sort(order, by_shortened_then_whole);
    Entry **entries = (Entry **)order->pdata;
    g_autoptr(GPtrArray) changed = g_ptr_array_new();
    for (guint i = 0; i < order->len; i++) {
        long before = i > 0 ? shared_start(entries[i], entries[i - 1]) : -1;
        long after = i + 1 < order->len ? shared_start(entries[i], entries[i + 1]) : -1;
        if (entries[i]->weighed.text && MAX(before, after) >= 0) {
            keep_difference(&entries[i]->weighed, entries[before > after ? i - 1 : i + 1]->text);
            g_ptr_array_add(changed, entries[i]);
        }
    }
    for (guint i = 0; i < changed->len; i++) {
        Entry *entry = changed->pdata[i];
        g_free(entry->shortened);
        entry->shortened = fit(&entry->weighed, room);
    }
    return changed->len > 0;
}

GStrv td_shorten_names(const char *const *names, const TdRoom *room) {
    guint count = g_strv_length((GStrv)names);
    g_autofree Entry *entries = g_new0(Entry, count + 1);
    g_autoptr(GPtrArray) order = g_ptr_array_sized_new(count);
    for (guint i = 0; i < count; i++) {
        Entry *entry = &entries[i];
        entry->text = names[i];
        if (!fits(names[i], room))
            entry->weighed = name_new(names[i]);
        entry->shortened = entry->weighed.text ? fit(&entry->weighed, room) : g_strdup(names[i]);
        g_ptr_array_add(order, entry);
    }
    for (int round = 0; round < MAX_DIFFERENCES; round++)
        if (!part_twins(order, room))
            break;

    GStrv shortened = g_new0(char *, count + 1);
    for (guint i = 0; i < count; i++) {
        shortened[i] = entries[i].shortened;
        name_clear(&entries[i].weighed);
    }
    return shortened;
}
