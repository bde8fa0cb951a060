#include "metrics/rank_names.h"

/* The digits after the word "rank", or NULL. */
static char *rank_number(const char *file_name) {
    g_auto(GStrv) parts = g_regex_split_simple("(?<![a-z])rank[-_.]?0*([0-9]+)", file_name,
                                               G_REGEX_CASELESS | G_REGEX_RAW, 0);
    return parts[0] && parts[1] ? g_strdup(parts[1]) : NULL;
}

char *td_public_name(const char *file_name, size_t place) {
    if (g_regex_match_simple("^(rank|run|perf)?[-_.]?[0-9]+\\.(data|tdp|csv|json|txt)\\z",
                             file_name, G_REGEX_RAW, 0))
        return g_strdup(file_name);
    g_autofree char *rank = rank_number(file_name);
    return rank ? g_strconcat("rank ", rank, NULL) : g_strdup_printf("recording %zu", place + 1);
}

bool td_is_one_job(const TdProfile *profile) {
    g_autoptr(GHashTable) ranks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < profile->sources->len; i++) {
        char *rank = rank_number(g_array_index(profile->sources, TdSource, i).name);
        if (rank)
            g_hash_table_add(ranks, rank);
    }
    return profile->sources->len == MAX(g_hash_table_size(ranks), 1);
}
