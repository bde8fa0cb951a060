#include "base/error.h"
#include "profile/store/container.h"
#include "profile/store/merge.h"
#include "profile/store/store.h"
#include "tests/store/random_profile.h"

#include <string.h>

static GString *saved(const TdProfile *profile) {
    GString *file = g_string_new(NULL);
    td_store_save(profile, file);
    return file;
}

static TdProfile *parsed(const GString *file, const TdProfileParts *parts, GError **error) {
    return td_store_parse((const uint8_t *)file->str, file->len, parts, error);
}

static void assert_same(const TdProfile *a, const TdProfile *b) {
    g_autoptr(GString) first = saved(a), second = saved(b);
    g_assert_true(g_string_equal(first, second));
}

static TdProfile *reloaded(const TdProfile *profile) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) file = saved(profile);
    TdProfileParts all = td_choose_parts(&(TdNeeds){.saving = true});
    TdProfile *copy = parsed(file, &all, &error);
    g_assert_no_error(error);
    return copy;
}

static void test_round_trip(void) {
    for (uint32_t seed = 0; seed < 30; seed++) {
        g_autoptr(TdProfile) profile = random_profile(seed, 3), copy = reloaded(profile);
        assert_same(profile, copy);
        g_assert_cmpmem(profile->sums, profile->n_events * sizeof *profile->sums, copy->sums,
                        copy->n_events * sizeof *copy->sums);
        g_assert_cmpstr(profile->machine.cpuid, ==, copy->machine.cpuid);
        g_assert_cmpuint(td_tally_n_keys(td_profile_stacks(profile)), ==,
                         td_tally_n_keys(td_profile_stacks(copy)));
    }
}

static void test_unwanted_parts_are_skipped(void) {
    g_autoptr(TdProfile) profile = random_profile(1, 2);
    g_autoptr(GString) file = saved(profile);
    TdProfileParts lines = td_choose_parts(&(TdNeeds){.by = TD_BY_LINE});
    g_autoptr(TdProfile) copy = parsed(file, &lines, NULL);
    g_assert_nonnull(td_profile_rows(copy, TD_BY_FUNCTION));
    g_assert_cmpuint(copy->tallies->len, ==, 1);
}

static void assert_refused(const GString *file, const char *words) {
    g_autoptr(GError) error = NULL;
    g_assert_null(parsed(file, &(TdProfileParts){0}, &error));
    g_assert_nonnull(strstr(error->message, words));
}

static void test_every_cut_and_flip_is_refused(void) {
    g_autoptr(TdProfile) profile = random_profile(2, 1);
    g_autoptr(GString) file = saved(profile);
    for (size_t at = 0; at < file->len; at++) {
        file->str[at] = (char)(file->str[at] ^ 1 << at % 8);
        assert_refused(file, "damaged");
        file->str[at] = (char)(file->str[at] ^ 1 << at % 8);
    }
    while (g_string_truncate(file, file->len - 1)->len >= strlen(TD_STORE_MAGIC))
        assert_refused(file, "cut short");
}

/* Readers refuse sections that expand a great deal, so the writer must never make one. */
static void test_repetitive_sections_can_be_read(void) {
    g_autoptr(TdProfile) profile = random_profile(3, 1);
    g_free(profile->program);
    profile->program = g_strnfill(1 << 20, 'a');
    g_autoptr(TdProfile) copy = reloaded(profile);
    g_assert_cmpstr(copy->program, ==, profile->program);
}

/* Merges pairs at random, saving and loading some on the way, until one is left. */
static TdProfile *merged_at_random(GRand *random, const uint32_t *seeds, size_t n_seeds,
                                   uint32_t n_threads) {
    g_autoptr(GPtrArray) pool = g_ptr_array_new();
    for (size_t i = 0; i < n_seeds; i++)
        g_ptr_array_add(pool, random_profile(seeds[i], n_threads));
    while (pool->len > 1) {
        TdProfile *pair[2];
        for (size_t i = 0; i < 2; i++)
            pair[i] = g_ptr_array_steal_index(pool, g_rand_int(random) % pool->len);
        g_autoptr(GError) error = NULL;
        td_profile_merge(&pair[0], pair[1], &error);
        g_assert_no_error(error);
        g_autoptr(TdProfile) sum = pair[0];
        if (pool->len == 0 || g_rand_boolean(random))
            td_merge_finish(sum);
        g_ptr_array_add(pool, g_rand_boolean(random) ? reloaded(sum) : g_steal_pointer(&sum));
    }
    return pool->pdata[0];
}

static void test_any_order_and_grouping(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (uint32_t first = 0; first < 100; first += 5) {
        const uint32_t seeds[] = {first, first + 1, first + 2, first + 3, first + 5, first};
        g_autoptr(TdProfile) expected = merged_at_random(random, seeds, G_N_ELEMENTS(seeds), 2);
        for (int attempt = 0; attempt < 4; attempt++) {
            g_autoptr(TdProfile) other = merged_at_random(random, seeds, G_N_ELEMENTS(seeds), 2);
            assert_same(expected, other);
        }
    }
}

static uint64_t sum_of_totals(const TdProfile *profile) {
    uint64_t sum = 0;
    for (size_t event = 0; event < profile->n_events; event++)
        sum += profile->sums[event].total;
    return sum;
}

static void assert_conserved(const TdProfile *profile) {
    g_autofree uint64_t *stacks = g_new0(uint64_t, profile->n_events);
    g_autofree uint64_t *lanes = g_new0(uint64_t, profile->n_events);
    g_autofree uint64_t *samples = g_new0(uint64_t, profile->n_series);
    td_tally_add_plain(td_profile_stacks(profile), TD_TALLY_ROOT, stacks, samples);
    td_tally_add_plain(td_profile_tally(profile, TD_TIMELINE_SHAPE), TD_TALLY_ROOT, lanes, samples);
    for (size_t event = 0; event < profile->n_events; event++) {
        g_assert_cmpuint(stacks[event], ==, profile->sums[event].total);
        g_assert_cmpuint(lanes[event], ==, profile->sums[event].total);
    }
}

static void test_many_threads_fold_and_lose_nothing(void) {
    const uint32_t seeds[] = {1, 2, 3, 4, 5, 6, 7};
    const uint32_t n_threads = 100;
    uint64_t total = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(seeds); i++) {
        g_autoptr(TdProfile) profile = random_profile(seeds[i], n_threads);
        total += sum_of_totals(profile);
    }
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autoptr(TdProfile) sum = merged_at_random(random, seeds, G_N_ELEMENTS(seeds), n_threads);
    g_autoptr(TdProfile) other = merged_at_random(random, seeds, G_N_ELEMENTS(seeds), n_threads);
    assert_same(sum, other);
    assert_conserved(sum);
    g_assert_cmpuint(sum_of_totals(sum), ==, total);
    const TdTally *timeline = td_profile_tally(sum, TD_TIMELINE_SHAPE);
    size_t n_lanes = 0;
    for (uint32_t key = 1; key < td_tally_n_keys(timeline); key++)
        n_lanes += td_tally_dimension(timeline, key) == TD_BY_THREAD;
    g_assert_cmpuint(n_lanes, ==, 256 + 1);
}

static void test_merge_keeps_common_parts(void) {
    g_autoptr(TdProfile) sum = random_profile(1, 1);
    TdProfile *poorer = random_profile(2, 1);
    td_profile_drop_dimension(poorer, TD_BY_STACK);
    td_profile_drop_dimension(poorer, TD_BY_SLICE);
    g_assert_true(td_profile_merge(&sum, poorer, NULL));
    g_assert_true(td_profile_merge(&sum, random_profile(3, 1), NULL));
    g_assert_true(td_profile_rows(sum, TD_BY_THREAD) && sum->tallies->len == 2);
}

static void test_refusal_changes_nothing(void) {
    g_autoptr(TdProfile) sum = random_profile(1, 1), original = random_profile(1, 1);
    TdProfile *inlined = random_profile(2, 1);
    inlined->inlined = true;
    g_autoptr(GError) error = NULL;
    g_assert_false(td_profile_merge(&sum, inlined, &error));
    g_assert_error(error, TD_ERROR, TD_ERROR_UNSUPPORTED);
    g_assert_nonnull(strstr(error->message, "--inline"));
    assert_same(sum, original);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/store/round-trip", test_round_trip);
    g_test_add_func("/store/unwanted-parts", test_unwanted_parts_are_skipped);
    g_test_add_func("/store/damage", test_every_cut_and_flip_is_refused);
    g_test_add_func("/store/repetitive", test_repetitive_sections_can_be_read);
    g_test_add_func("/merge/order", test_any_order_and_grouping);
    g_test_add_func("/merge/many-threads", test_many_threads_fold_and_lose_nothing);
    g_test_add_func("/merge/common-parts", test_merge_keeps_common_parts);
    g_test_add_func("/merge/refusal", test_refusal_changes_nothing);
    return g_test_run();
}
