#include "metrics/row_names.h"

#include "base/text.h"
#include "profile/memory/shapes.h"
#include "symbols/demangle.h"
#include "symbols/dwarf/paths.h"
#include "symbols/made_names.h"

#include <string.h>

#define SEVERAL_LOOPS (TD_NONE - 1)

struct TdRowNames {
    const TdProfile *profile;
    char *const *renames;
    GStringChunk *strings;
    GHashTable *functions; /* names, by the symbol's pointer: labels intern their strings */
    GHashTable *families;  /* arrays of the C++ symbols that begin alike; NULL until needed */
    GHashTable *sampled;   /* the symbols that have samples of their own; made with the families */
    /* Arrays of paths by their base name, of sampled files and of all; NULL until needed. */
    GHashTable *sampled_files, *all_files;
    TdIndex loops;   /* the label of the sampled loop at each line, or SEVERAL_LOOPS */
    TdIndex looping; /* the set of functions that have sampled loops */
    uint32_t n_loops_seen;
};

TdRowNames *td_row_names_new(const TdProfile *profile, char *const *renames) {
    TdRowNames *names = g_new0(TdRowNames, 1);
    names->profile = profile;
    names->renames = renames;
    names->strings = g_string_chunk_new(1 << 14);
    names->functions = g_hash_table_new(NULL, NULL);
    return names;
}

void td_row_names_free(TdRowNames *names) {
    g_string_chunk_free(names->strings);
    g_hash_table_unref(names->functions);
    g_clear_pointer(&names->families, g_hash_table_unref);
    g_clear_pointer(&names->sampled, g_hash_table_unref);
    g_clear_pointer(&names->sampled_files, g_hash_table_unref);
    td_index_clear(&names->loops);
    td_index_clear(&names->looping);
    g_clear_pointer(&names->all_files, g_hash_table_unref);
    g_free(names);
}

const char *td_row_names_keep(TdRowNames *names, const char *bytes) {
    if (!bytes)
        return NULL;
    g_autofree char *text = td_printable(bytes);
    return g_string_chunk_insert_const(names->strings, text);
}

static bool is_mangled(const char *symbol) {
    return symbol && g_str_has_prefix(symbol, "_Z");
}

/* A hash of the identifiers that open a mangled name. Overloads agree in it, and few others do. */
static void *family_of(const char *symbol) {
    const char *at = symbol + strcspn(symbol, "123456789");
    uint64_t hash = 0;
    do {
        char *identifier = NULL;
        size_t length = g_ascii_strtoull(at, &identifier, 10);
        for (at = identifier; length > 0 && *at; length--)
            hash = hash * 31 + (unsigned char)*at++;
    } while (symbol[2] == 'N' && g_ascii_isdigit(*at));
    return GSIZE_TO_POINTER(hash);
}

static void gather_families(TdRowNames *names) {
    const TdLabels *labels = names->profile->labels;
    const TdTally *functions = td_profile_rows(names->profile, TD_BY_FUNCTION);
    names->sampled = g_hash_table_new(NULL, NULL);
    for (uint32_t key = 1; functions && key < td_tally_n_keys(functions); key++)
        g_hash_table_add(names->sampled,
                         (char *)td_labels_get(labels, td_tally_label(functions, key))->symbol);
    names->families = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < td_labels_count(labels); i++) {
        char *symbol = (char *)td_labels_get(labels, i)->symbol;
        if (!is_mangled(symbol) || !g_hash_table_add(seen, symbol))
            continue;
        GPtrArray *family = g_hash_table_lookup(names->families, family_of(symbol));
        if (!family) {
            family = g_ptr_array_new();
            g_hash_table_insert(names->families, family_of(symbol), family);
        }
        g_ptr_array_add(family, symbol);
    }
}

static void set_name(TdRowNames *names, const char *symbol, const char *name) {
    g_hash_table_insert(names->functions, (char *)symbol, (char *)td_row_names_keep(names, name));
}

static void add_one(GHashTable *counts, const char *name) {
    unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, name)) + 1;
    g_hash_table_insert(counts, (char *)name, GUINT_TO_POINTER(count));
}

/* Callers are known only where stacks were kept, so they must not change a sampled function's
 * name. */
static void name_family(TdRowNames *names, const char *member) {
    if (!names->families)
        gather_families(names);
    const GPtrArray *family = g_hash_table_lookup(names->families, family_of(member));
    g_autoptr(GPtrArray) plain = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) among_all = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) among_sampled = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < family->len; i++) {
        g_ptr_array_add(plain, td_demangle(family->pdata[i], false));
        add_one(among_all, plain->pdata[i]);
        if (g_hash_table_contains(names->sampled, family->pdata[i]))
            add_one(among_sampled, plain->pdata[i]);
    }
    for (size_t i = 0; i < family->len; i++) {
        const char *symbol = family->pdata[i];
        GHashTable *uses =
            g_hash_table_contains(names->sampled, symbol) ? among_sampled : among_all;
        bool overloaded = GPOINTER_TO_UINT(g_hash_table_lookup(uses, plain->pdata[i])) > 1;
        g_autofree char *full = overloaded ? td_demangle(symbol, true) : NULL;
        set_name(names, symbol, overloaded ? full : plain->pdata[i]);
    }
}

static const char *name_of_symbol(TdRowNames *names, const char *symbol) {
    if (!symbol)
        return TD_UNKNOWN_NAME;
    if (!g_hash_table_contains(names->functions, symbol)) {
        if (is_mangled(symbol)) {
            name_family(names, symbol);
        } else {
            g_autofree char *name = td_demangle(symbol, false);
            set_name(names, symbol, name);
        }
    }
    return g_hash_table_lookup(names->functions, symbol);
}

char *td_placed_name(const char *name, const char *unit, const char *dso) {
    const char *place = unit ? unit : dso;
    if (!place || g_str_equal(place, name))
        return g_strdup(name);
    return g_strdup_printf(*place == '[' ? "%s %s" : "%s [%s]", name, place);
}

bool td_names_function(const char *name, const char *typed) {
    size_t length = strlen(typed);
    return strncmp(name, typed, length) == 0 && (name[length] == '\0' || name[length] == '(' ||
                                                 g_str_has_prefix(name + length, TD_REGION_MARK));
}

/* The overloads and regions of a function follow it, unless they have new names of their own. */
static const char *renamed(TdRowNames *names, const char *name, const TdLabel *label) {
    if (!names->renames)
        return name;
    g_autofree char *placed =
        td_placed_name(name, label->unit, label->dso ? td_base_name(label->dso) : NULL);
    char *const *best = NULL;
    for (char *const *pair = names->renames; *pair; pair += 2)
        if ((g_str_equal(placed, *pair) || td_names_function(name, *pair)) &&
            (!best || strlen(*pair) >= strlen(*best)))
            best = pair;
    if (!best)
        return name;
    g_autofree char *text = g_strconcat(best[1], name + MIN(strlen(*best), strlen(name)), NULL);
    return td_row_names_keep(names, text);
}

const char *td_row_names_function(TdRowNames *names, const TdLabel *label) {
    return renamed(names, name_of_symbol(names, label->symbol), label);
}

static void add_files(GHashTable *files, const TdLabels *labels, const TdTally *tally) {
    for (uint32_t key = 1; tally && key < td_tally_n_keys(tally); key++) {
        const char *path = td_labels_get(labels, td_tally_label(tally, key))->file;
        if (path)
            td_add_namesake(files, path);
    }
}

static GHashTable *gather_files(const TdProfile *profile, bool with_callers) {
    GHashTable *files =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    add_files(files, profile->labels, td_profile_rows(profile, TD_BY_FILE));
    add_files(files, profile->labels, td_profile_rows(profile, TD_BY_LINE));
    add_files(files, profile->labels, td_profile_rows(profile, TD_BY_LOOP));
    add_files(files, profile->labels, td_profile_rows(profile, TD_BY_INSTRUCTION));
    add_files(files, profile->labels, td_profile_tally(profile, TD_SPOTS_SHAPE));
    add_files(files, profile->labels, td_profile_tally(profile, TD_USES_SHAPE));
    add_files(files, profile->labels, td_profile_tally(profile, TD_TOUCHES_SHAPE));
    add_files(files, profile->labels, with_callers ? td_profile_stacks(profile) : NULL);
    return files;
}

/* As with overloads, callers must not change a sampled file's name. */
const char *td_row_names_file(TdRowNames *names, const char *path) {
    if (!names->sampled_files)
        names->sampled_files = gather_files(names->profile, false);
    GPtrArray *others = g_hash_table_lookup(names->sampled_files, td_base_name(path));
    if (!others || !g_ptr_array_find(others, path, NULL)) {
        if (!names->all_files)
            names->all_files = gather_files(names->profile, true);
        others = g_hash_table_lookup(names->all_files, td_base_name(path));
    }
    return td_row_names_keep(names, td_distinct_tail(path, others));
}

const char *td_row_names_place(TdRowNames *names, const TdLabel *label) {
    g_autofree char *place =
        label->file ? g_strdup_printf("%s:%d", td_row_names_file(names, label->file), label->number)
                    : g_strdup_printf("0x%" G_GINT64_MODIFIER "x", label->offset);
    return td_row_names_keep(names, place);
}

static uint64_t line_of_loop(const TdLabel *label) {
    return td_hash_mix(td_hash_mix((uintptr_t)label->symbol, (uintptr_t)label->file),
                       (uint32_t)label->number);
}

static uint64_t function_of_loop(const TdLabel *label) {
    return td_hash_mix(td_hash_mix((uintptr_t)label->symbol, (uintptr_t)label->unit),
                       (uintptr_t)label->dso);
}

static void index_loops(TdRowNames *names) {
    const TdTally *loops = td_profile_rows(names->profile, TD_BY_LOOP);
    for (; loops && names->n_loops_seen + 1 < td_tally_n_keys(loops); names->n_loops_seen++) {
        uint32_t number = td_tally_label(loops, names->n_loops_seen + 1);
        const TdLabel *label = td_labels_get(names->profile->labels, number);
        uint64_t line = line_of_loop(label);
        if (label->depth)
            td_index_set(&names->looping, function_of_loop(label), true);
        td_index_set(&names->loops, line,
                     td_index_get(&names->loops, line) == TD_NONE ? number : SEVERAL_LOOPS);
    }
}

/* Compilers make several loops of one, such as a vector loop and its remainder. */
static bool shares_line(const TdRowNames *names, const TdLabel *label) {
    uint32_t only = td_index_get(&names->loops, line_of_loop(label));
    return only == SEVERAL_LOOPS ||
           (only != TD_NONE && td_labels_get(names->profile->labels, only) != label);
}

static char *loop_name(TdRowNames *names, const TdLabel *label) {
    const char *function = td_row_names_function(names, label);
    index_loops(names);
    if (!label->depth) {
        bool has_loops = td_index_get(&names->looping, function_of_loop(label)) != TD_NONE;
        return g_strconcat(function, label->symbol && has_loops ? TD_REST_MARK : "", NULL);
    }
    if (label->file && shares_line(names, label))
        return g_strdup_printf("%s @ %s 0x%" G_GINT64_MODIFIER "x", function,
                               td_row_names_place(names, label), label->offset);
    return g_strconcat(function, " @ ", td_row_names_place(names, label), NULL);
}

static char *row_name(TdRowNames *names, TdDimension by, const TdLabel *label) {
    switch (by) {
    case TD_BY_DSO:
        return g_strdup(label->dso ? td_base_name(label->dso) : TD_UNKNOWN_NAME);
    case TD_BY_PROCESS:
    case TD_BY_THREAD:
        return g_strdup_printf("%s:%d", label->comm ? label->comm : TD_UNKNOWN_NAME, label->number);
    case TD_BY_CPU:
        return label->number < 0 ? g_strdup(TD_UNKNOWN_NAME) : g_strdup_printf("%d", label->number);
    case TD_BY_ACTIVITY:
        return g_strdup(td_activity_name(td_label_activity(label)));
    case TD_BY_FILE:
        return g_strdup(label->file ? td_row_names_file(names, label->file) : TD_UNKNOWN_NAME);
    case TD_BY_LINE:
        if (label->file)
            return g_strdup_printf("%s:%d", td_row_names_file(names, label->file), label->number);
        return g_strconcat(td_row_names_function(names, label), label->symbol ? ":?" : "", NULL);
    case TD_BY_DATA:
        return label->symbol ? g_strdup(td_row_names_function(names, label))
                             : row_name(names, TD_BY_DSO, label);
    case TD_BY_LOOP:
        return loop_name(names, label);
    case TD_BY_INSTRUCTION:
        return label->text ? g_strdup_printf("%s @ 0x%" G_GINT64_MODIFIER "x",
                                             td_row_names_function(names, label), label->offset)
                           : g_strconcat(td_row_names_function(names, label),
                                         label->symbol ? " [no code]" : "", NULL);
    default:
        return g_strdup(td_row_names_function(names, label));
    }
}

void td_row_names_fill(TdRowNames *names, TdDimension by, const TdLabel *label, TdRow *row) {
    if (by == TD_BY_FUNCTION) {
        row->name = td_row_names_function(names, label);
    } else {
        g_autofree char *name = row_name(names, by, label);
        row->name = td_row_names_keep(names, name);
        /* A function is renamed once, so that two may swap their names. */
        if (names->renames && !g_str_equal(row->name, td_row_names_function(names, label)))
            row->name = renamed(names, row->name, label);
    }
    row->dso = label->dso ? td_row_names_keep(names, td_base_name(label->dso)) : NULL;
    row->unit = td_row_names_keep(names, label->unit);
    row->file = td_row_names_keep(names, label->file);
    row->number = label->number;
    row->label = label;
    if (by == TD_BY_LOOP || by == TD_BY_INSTRUCTION)
        row->function = td_row_names_function(names, label);
    if (by == TD_BY_INSTRUCTION && label->file)
        row->place = td_row_names_place(names, label);
}
