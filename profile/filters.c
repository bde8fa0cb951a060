#include "profile/filters.h"

#include "profile/ranges.h"

#include <string.h>

const char *const td_filter_options[TD_N_FILTERS] = {
    [TD_FILTER_COMMS] = "comms", [TD_FILTER_PIDS] = "pid",        [TD_FILTER_TIDS] = "tid",
    [TD_FILTER_DSOS] = "dsos",   [TD_FILTER_SYMBOLS] = "symbols", [TD_FILTER_CPUS] = "cpu",
    [TD_FILTER_TIME] = "time",
};

static char *without_directories(const char *list) {
    g_autoptr(GRegex) directories = g_regex_new("(?<![^ ,])/[^ ,]*/", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(directories, list, -1, 0, "", 0, NULL);
}

void td_filters_add(TdFilters *into, const TdFilters *from) {
    for (TdFilterKind kind = 0; kind < TD_N_FILTERS; kind++) {
        if (from->lists[kind]) {
            g_free(into->lists[kind]);
            into->lists[kind] = without_directories(from->lists[kind]);
        }
    }
    into->any_frame |= from->any_frame && td_filters_choose_code(from);
    into->mixed |= from->mixed;
}

void td_filters_clear(TdFilters *filters) {
    for (TdFilterKind kind = 0; kind < TD_N_FILTERS; kind++)
        g_free(filters->lists[kind]);
    *filters = (TdFilters){0};
}

bool td_filters_any(const TdFilters *filters) {
    bool any = filters->mixed;
    for (TdFilterKind kind = 0; kind < TD_N_FILTERS; kind++)
        any |= filters->lists[kind] != NULL;
    return any;
}

bool td_filters_choose_tasks(const TdFilters *filters) {
    return filters->lists[TD_FILTER_COMMS] || filters->lists[TD_FILTER_PIDS] ||
           filters->lists[TD_FILTER_TIDS];
}

bool td_filters_choose_code(const TdFilters *filters) {
    return filters->lists[TD_FILTER_DSOS] || filters->lists[TD_FILTER_SYMBOLS];
}

char **td_split_names(const char *list) {
    if (!list)
        return NULL;
    GPtrArray *names = g_ptr_array_new();
    int depth = 0;
    for (const char *start = list, *at = list;; at++) {
        bool starts_word = at == list || !(g_ascii_isalnum(at[-1]) || at[-1] == '_');
        if (starts_word && g_str_has_prefix(at, "operator"))
            at += strlen("operator") + strspn(at + strlen("operator"), "<=>-");
        depth += (*at == '<' || *at == '(' || *at == '[') -
                 (depth > 0 && (*at == '>' || *at == ')' || *at == ']'));
        if (*at == '\0' || (*at == ',' && depth == 0)) {
            g_ptr_array_add(names, g_strstrip(g_strndup(start, at - start)));
            start = at + 1;
        }
        if (*at == '\0')
            break;
    }
    g_ptr_array_add(names, NULL);
    return (char **)g_ptr_array_free(names, FALSE);
}

static GHashTable *name_set(const char *list) {
    g_autofree char *plain = without_directories(list);
    g_autofree char **names = td_split_names(plain);
    GHashTable *set = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (char **name = names; *name; name++)
        g_hash_table_add(set, *name);
    return set;
}

static gboolean is_absent(void *name, G_GNUC_UNUSED void *value, void *set) {
    return !g_hash_table_contains(set, name);
}

static bool same_names(const char *a, const char *b) {
    g_autoptr(GHashTable) ours = name_set(a), theirs = name_set(b);
    return g_hash_table_size(ours) == g_hash_table_size(theirs) &&
           !g_hash_table_find(ours, is_absent, theirs);
}

static bool same_ranges(TdFilterKind kind, const char *a, const char *b) {
    bool is_time = kind == TD_FILTER_TIME, in_percent[2] = {false};
    g_autoptr(GArray) ours =
        is_time ? td_parse_times(a, &in_percent[0], NULL) : td_parse_numbers("", a, NULL);
    g_autoptr(GArray) theirs =
        is_time ? td_parse_times(b, &in_percent[1], NULL) : td_parse_numbers("", b, NULL);
    return ours && theirs && in_percent[0] == in_percent[1] && td_ranges_agree(ours, theirs);
}

bool td_filters_agree_on(TdFilterKind kind, const TdFilters *a, const TdFilters *b) {
    const char *ours = a->lists[kind], *theirs = b->lists[kind];
    if (!ours || !theirs)
        return ours == theirs;
    if (kind == TD_FILTER_DSOS || kind == TD_FILTER_SYMBOLS)
        return a->any_frame == b->any_frame && same_names(ours, theirs);
    return kind == TD_FILTER_COMMS ? same_names(ours, theirs) : same_ranges(kind, ours, theirs);
}

bool td_filters_agree(const TdFilters *a, const TdFilters *b) {
    bool agree = a->mixed == b->mixed;
    for (TdFilterKind kind = 0; kind < TD_N_FILTERS; kind++)
        agree = agree && td_filters_agree_on(kind, a, b);
    return agree;
}

char *td_filters_describe(const TdFilters *filters) {
    GString *text = g_string_new(filters->mixed ? "filters that differ between recordings" : NULL);
    for (TdFilterKind kind = 0; kind < TD_N_FILTERS; kind++)
        if (filters->lists[kind])
            g_string_append_printf(text, "%s--%s %s", text->len ? " " : "", td_filter_options[kind],
                                   filters->lists[kind]);
    if (filters->any_frame && td_filters_choose_code(filters))
        g_string_append(text, " --children");
    return g_string_free(text, text->len == 0);
}
