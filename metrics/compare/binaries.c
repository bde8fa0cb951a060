/* Binaries match by base name without version. One that an earlier profile lacks then matches one
 * that this profile lacks, if both are the main program or they have functions in common. */
#include "metrics/compare/binaries.h"

#include "symbols/made_names.h"

#include <string.h>

enum {
    COMM_LENGTH = 15, /* the kernel cuts a program's name to this */
    MAIN_PROGRAM_VOTES = 1 << 20,
};

/* Stands among the functions of the main program. */
static const char MAIN_PROGRAM[] = "";

struct TdBinaryMatch {
    GPtrArray *aliases; /* for each profile: from its stems to those of earlier profiles */
};

/* libfoo.so.1.2 and libfoo-1.3.so give libfoo, and perf-1234.map gives perf. */
static char *stem_of(const char *path) {
    char *stem = g_strdup(td_base_name(path));
    char *suffix = g_str_has_prefix(stem, "perf-") ? strstr(stem, ".map") : strstr(stem, ".so");
    if (!suffix)
        return stem;
    *suffix = '\0';
    char *dash = strrchr(stem, '-');
    if (dash && g_ascii_isdigit(dash[1]))
        *dash = '\0';
    return stem;
}

static bool is_main_program(const TdProfile *profile, const char *path) {
    return profile->program && strncmp(td_base_name(path), profile->program, COMM_LENGTH) == 0;
}

static GHashTable *text_table_new(GDestroyNotify free_value) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_value);
}

static void table_free(void *table) {
    g_hash_table_unref(table);
}

/* From the stems of a profile's binaries to the sets of their sampled symbols. */
static GHashTable *contents_of(const TdProfile *profile) {
    GHashTable *binaries = text_table_new(table_free);
    const TdTally *functions = td_profile_rows(profile, TD_BY_FUNCTION);
    for (uint32_t key = 1; key < td_tally_n_keys(functions); key++) {
        const TdLabel *label = td_labels_get(profile->labels, td_tally_label(functions, key));
        if (!label->dso)
            continue;
        g_autofree char *stem = stem_of(label->dso);
        if (!g_hash_table_contains(binaries, stem))
            g_hash_table_insert(binaries, g_strdup(stem), text_table_new(NULL));
        GHashTable *symbols = g_hash_table_lookup(binaries, stem);
        /* A function without a name votes with its build. */
        if (td_symbol_address(label->symbol, label->dso) && label->unit)
            g_hash_table_add(symbols, g_strdup(label->unit));
        else if (label->symbol)
            g_hash_table_add(symbols, g_strdup(label->symbol));
        if (is_main_program(profile, label->dso))
            g_hash_table_add(symbols, g_strdup(MAIN_PROGRAM));
    }
    return binaries;
}

typedef struct {
    const char *stem, *earlier;
    size_t votes;
} Candidate;

static size_t votes_for(GHashTable *symbols, GHashTable *earlier) {
    size_t votes = 0;
    GHashTableIter each;
    g_hash_table_iter_init(&each, symbols);
    for (void *symbol; g_hash_table_iter_next(&each, &symbol, NULL);)
        if (g_hash_table_contains(earlier, symbol))
            votes += g_str_equal(symbol, MAIN_PROGRAM) ? MAIN_PROGRAM_VOTES : 1;
    return votes;
}

static int best_first(const void *left, const void *right) {
    const Candidate *a = left, *b = right;
    int order = 0;
    if ((order = TD_COMPARE(b->votes, a->votes)) || (order = strcmp(a->stem, b->stem)))
        return order;
    return strcmp(a->earlier, b->earlier);
}

static GArray *candidates_for(GHashTable *binaries, GHashTable *known) {
    GArray *candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    GHashTableIter ours, theirs;
    g_hash_table_iter_init(&ours, binaries);
    for (void *stem, *symbols; g_hash_table_iter_next(&ours, &stem, &symbols);) {
        if (g_hash_table_contains(known, stem))
            continue;
        g_hash_table_iter_init(&theirs, known);
        for (void *earlier, *held; g_hash_table_iter_next(&theirs, &earlier, &held);) {
            Candidate candidate = {stem, earlier, 0};
            if (!g_hash_table_contains(binaries, earlier))
                candidate.votes = votes_for(symbols, held);
            if (candidate.votes > 0)
                g_array_append_val(candidates, candidate);
        }
    }
    g_array_sort(candidates, best_first);
    return candidates;
}

/* Gives the profile's aliases, and moves its binaries that have none into `known`. */
static GHashTable *match_profile(const TdProfile *profile, GHashTable *known) {
    g_autoptr(GHashTable) binaries = contents_of(profile);
    g_autoptr(GArray) candidates = candidates_for(binaries, known);
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTable *aliases = text_table_new(g_free);
    for (size_t i = 0; i < candidates->len; i++) {
        const Candidate *candidate = &g_array_index(candidates, Candidate, i);
        if (!g_hash_table_contains(aliases, candidate->stem) &&
            g_hash_table_add(taken, (char *)candidate->earlier))
            g_hash_table_insert(aliases, g_strdup(candidate->stem), g_strdup(candidate->earlier));
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, binaries);
    for (void *stem, *symbols; g_hash_table_iter_next(&each, &stem, &symbols);)
        if (!g_hash_table_contains(aliases, stem) && !g_hash_table_contains(known, stem))
            g_hash_table_insert(known, g_strdup(stem), g_hash_table_ref(symbols));
    return aliases;
}

TdBinaryMatch *td_binary_match_new(TdProfile *const *profiles, size_t n_profiles) {
    TdBinaryMatch *match = g_new(TdBinaryMatch, 1);
    match->aliases = g_ptr_array_new_with_free_func(table_free);
    g_autoptr(GHashTable) known = text_table_new(table_free);
    for (size_t i = 0; i < n_profiles; i++)
        g_ptr_array_add(match->aliases, match_profile(profiles[i], known));
    return match;
}

void td_binary_match_free(TdBinaryMatch *match) {
    g_ptr_array_unref(match->aliases);
    g_free(match);
}

char *td_binary_match_name(const TdBinaryMatch *match, size_t profile, const char *path) {
    g_autofree char *stem = stem_of(path);
    const char *alias = g_hash_table_lookup(match->aliases->pdata[profile], stem);
    return g_strdup(alias ? alias : stem);
}
