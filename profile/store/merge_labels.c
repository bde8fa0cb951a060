/* Ranks often run one binary from different folders, so a merged label has the base name alone.
 * Where one recording sampled two binaries of the same base name, both keep their paths. */
#include "profile/store/merge_parts.h"

/* Stands for the path of a base name that has several. */
static const char SEVERAL[] = "";

/* From base names to paths. Only sampled functions count, because every profile has those. */
static GHashTable *sampled_binaries(const TdProfile *profile) {
    GHashTable *paths = g_hash_table_new(g_str_hash, g_str_equal);
    const TdTally *functions = td_profile_rows(profile, TD_BY_FUNCTION);
    for (uint32_t key = 1; key < td_tally_n_keys(functions); key++) {
        const char *path = td_labels_get(profile->labels, td_tally_label(functions, key))->dso;
        if (!path)
            continue;
        const char *known = g_hash_table_lookup(paths, td_base_name(path));
        if (!known || !g_str_equal(known, path))
            g_hash_table_insert(paths, (char *)td_base_name(path),
                                (char *)(known ? SEVERAL : path));
    }
    return paths;
}

static const char *merged_dso(GHashTable *sampled, const char *path) {
    const char *name = td_base_name(path);
    /* A JIT's symbols are in a file named after its process. */
    if (g_str_has_prefix(name, "perf-") && g_str_has_suffix(name, ".map"))
        return "perf-PID.map";
    const char *known = g_hash_table_lookup(sampled, name);
    return !known || g_str_equal(known, path) ? name : path;
}

uint32_t *td_labels_merge(TdLabels *into, const TdProfile *from) {
    g_autoptr(GHashTable) sampled = sampled_binaries(from);
    uint32_t *map = g_new(uint32_t, td_labels_count(from->labels));
    for (uint32_t i = 0; i < td_labels_count(from->labels); i++) {
        TdLabel label = *td_labels_get(from->labels, i);
        if (label.dso)
            label.dso = merged_dso(sampled, label.dso);
        map[i] = td_labels_intern(into, &label);
    }
    return map;
}
