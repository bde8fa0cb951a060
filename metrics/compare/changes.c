/* Matches the rows of the runs, and tests their changes. */
#include "metrics/compare/significance.h"
#include "metrics/compare/steps.h"

#include <string.h>

static GHashTable *key_rows(const TdCore *core, G_GNUC_UNUSED TdProfile *profile, size_t run,
                            void *matcher) {
    GHashTable *rows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t rank = 0; rank < core->n_rows; rank++) {
        const TdRow *row = td_core_row(core, rank);
        if (row->label)
            g_hash_table_insert(rows, td_matcher_key(matcher, run, row->label), (void *)row);
    }
    return rows;
}

static int by_falling_share(const void *left, const void *right, void *largest) {
    const char *a = *(char *const *)left, *b = *(char *const *)right;
    const TdRow *row_a = g_hash_table_lookup(largest, a), *row_b = g_hash_table_lookup(largest, b);
    return row_a->share != row_b->share ? TD_COMPARE(row_b->share, row_a->share) : strcmp(a, b);
}

/* By their largest share in any run. */
static GPtrArray *all_keys(const TdLineUp *line_up, size_t n_runs) {
    g_autoptr(GHashTable) largest = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *keys = g_ptr_array_new();
    for (size_t run = 0; run < n_runs; run++) {
        GHashTableIter each;
        g_hash_table_iter_init(&each, td_line_up_rows(line_up, run));
        for (void *key, *row; g_hash_table_iter_next(&each, &key, &row);) {
            const TdRow *known = g_hash_table_lookup(largest, key);
            if (!known)
                g_ptr_array_add(keys, key);
            if (!known || known->share < ((const TdRow *)row)->share)
                g_hash_table_insert(largest, key, row);
        }
    }
    g_ptr_array_sort_with_data(keys, by_falling_share, largest);
    return keys;
}

static bool compares_useful_work(const TdComparedCore *core) {
    bool any_waits = false;
    for (size_t run = 0; run < core->n_runs; run++) {
        if (core->cores[run] && !core->cores[run]->useful)
            return false;
        any_waits |= core->cores[run] && td_core_waits(core->cores[run]);
    }
    return any_waits;
}

void td_find_changes(TdComparedCore *core, const TdMatcher *matcher) {
    g_autoptr(TdLineUp) line_up = td_line_up_new(core, key_rows, (void *)matcher, true);
    /* The whole program is a family of its own, so that the many tests of rows do not dilute it. */
    td_line_up_test(line_up, &(void *){NULL}, 1, &core->total);
    td_line_up_test(line_up, &(void *){TD_USEFUL_KEY}, 1, &core->useful);
    core->whole = compares_useful_work(core) ? &core->useful : &core->total;
    g_autoptr(GPtrArray) keys = all_keys(line_up, core->n_runs);
    core->n_rows = keys->len;
    core->rows = g_new(TdComparedRow, keys->len);
    td_line_up_test(line_up, keys->pdata, keys->len, core->rows);
}
