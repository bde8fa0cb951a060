#include "metrics/compare/builds.h"

#include "metrics/compare/binaries.h"
#include "profile/parallel/balances.h"
#include "symbols/made_names.h"

/* What the profiles show of one binary. Only functions without a name tell its build. */
typedef struct {
    const char *build;
    bool has_other_build;
    size_t n_sampling, n_telling;       /* profiles that have the binary, and that tell its build */
    size_t last_sampling, last_telling; /* the latest of each, from 1 */
} Builds;

typedef struct {
    TdBinaryMatch *match;
    GHashTable *builds; /* by the match's name */
} Binaries;

static Builds *builds_of(const Binaries *binaries, size_t profile, const char *path) {
    g_autofree char *name = td_binary_match_name(binaries->match, profile, path);
    if (!g_hash_table_contains(binaries->builds, name))
        g_hash_table_insert(binaries->builds, g_strdup(name), g_new0(Builds, 1));
    return g_hash_table_lookup(binaries->builds, name);
}

static void survey(const Binaries *binaries, size_t number, const TdProfile *profile) {
    const TdTally *tallies[] = {td_profile_rows(profile, TD_BY_FUNCTION),
                                td_profile_stacks(profile)};
    g_autofree bool *seen = g_new0(bool, td_labels_count(profile->labels) + 1);
    for (size_t i = 0; i < G_N_ELEMENTS(tallies); i++) {
        for (uint32_t key = 1; tallies[i] && key < td_tally_n_keys(tallies[i]); key++) {
            uint32_t own = td_tally_label(tallies[i], key);
            const TdLabel *label = td_labels_get(profile->labels, own);
            if (seen[own] || !label->dso)
                continue;
            seen[own] = true;
            Builds *builds = builds_of(binaries, number, label->dso);
            builds->n_sampling += builds->last_sampling != number + 1;
            builds->last_sampling = number + 1;
            if (!td_symbol_address(label->symbol, label->dso))
                continue;
            builds->n_telling += builds->last_telling != number + 1;
            builds->last_telling = number + 1;
            builds->has_other_build |= builds->build && g_strcmp0(builds->build, label->unit) != 0;
            builds->build = label->unit;
        }
    }
}

/* A profile that does not tell may have a build with symbols, or just have missed those functions.
 * The latter is likely only where most profiles have them. */
static bool is_one_build(const Builds *builds) {
    return !builds->has_other_build && 2 * builds->n_telling > builds->n_sampling;
}

/* What was found in a function's code is not true of the row that it joins. */
static TdTally *fold_tally(const TdTally *tally, const uint32_t *label_map) {
    TdTally *folded = td_tally_new_like(tally, td_tally_shape(tally));
    if (!td_shape_has(td_tally_shape(tally), TD_BY_SPOT)) {
        td_tally_merge(folded, tally, label_map, NULL);
        return folded;
    }
    g_autofree uint32_t *copies = g_new0(uint32_t, td_tally_n_keys(tally));
    for (uint32_t key = 1; key < td_tally_n_keys(tally); key++) {
        uint32_t label = td_tally_label(tally, key), above = copies[td_tally_parent(tally, key)];
        bool kept = above != TD_NONE && label_map[label] == label;
        copies[key] = kept ? td_tally_key(folded, above, label) : TD_NONE;
        if (kept)
            td_tally_merge_key(folded, copies[key], tally, key, NULL);
    }
    return folded;
}

static void fold(const Binaries *binaries, size_t number, TdProfile *profile) {
    uint32_t n_labels = td_labels_count(profile->labels);
    g_autofree uint32_t *label_map = g_new(uint32_t, n_labels + 1);
    bool any = false;
    for (uint32_t i = 0; i < n_labels; i++) {
        const TdLabel *label = td_labels_get(profile->labels, i);
        bool folds = td_symbol_address(label->symbol, label->dso) &&
                     !is_one_build(builds_of(binaries, number, label->dso));
        label_map[i] = folds ? td_labels_intern(profile->labels, &(TdLabel){.dso = label->dso}) : i;
        any |= folds;
    }
    for (size_t i = 0; any && i < profile->tallies->len; i++) {
        g_autoptr(TdTally) original = profile->tallies->pdata[i];
        profile->tallies->pdata[i] = fold_tally(original, label_map);
    }
    for (TdDimension by = 0; any && by < TD_N_DIMENSIONS; by++)
        td_balances_relabel(profile, by, label_map);
}

void td_fold_addresses_of_other_builds(const TdComparisonInput *inputs, size_t n_inputs,
                                       TdShelf *shelf) {
    g_autofree TdProfile **profiles = g_new(TdProfile *, n_inputs);
    for (size_t i = 0; i < n_inputs; i++)
        profiles[i] = inputs[i].profile;
    g_autoptr(GHashTable) builds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Binaries binaries = {td_binary_match_new(profiles, n_inputs), builds};
    for (size_t i = 0; i < n_inputs; i++)
        survey(&binaries, i, profiles[i]);
    for (size_t i = 0; i < n_inputs; i++) {
        fold(&binaries, i, profiles[i]);
        td_shelve(i > 0 ? shelf : NULL, profiles[i]->tallies);
    }
    td_binary_match_free(binaries.match);
}
