/* Corrected counts, on programs simulated window by window. */
#include "metrics/estimate/counts.h"

#include <math.h>

enum {
    N_FUNCTIONS = 8,
    N_EVENTS = 4,
    RARE = 3, /* an event that is noise alone, and must not spoil the others */
    PERIOD = 100000,
};

static const TdSeries series = {0, N_EVENTS, TD_METHOD_LEADER};
static const bool owns[N_EVENTS] = {true}; /* the first event speaks for its series */
static const bool weighs[N_EVENTS] = {true};
static const uint32_t labels[N_FUNCTIONS] = {0, 1, 2, 3, 4, 5, 6, 7};

static double true_rate(uint32_t function, size_t event) {
    return event == 0 ? 1 : 0.2 + (double)((function * (2 * event + 1) + event) % N_FUNCTIONS) / 4;
}

/* In a loop, lengths are fixed and most are under a window; otherwise they are exponential. */
static TdTally *simulate(uint32_t seed, bool loop) {
    g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
    TdTally *tally = td_tally_new(&series, 1);
    uint32_t function = 0;
    double left = 0;
    for (int window = 0; window < 4000; window++) {
        uint64_t counts[N_EVENTS] = {[RARE] = g_rand_double(rand) < 0.02};
        for (double room = 1; room > 0;) {
            if (left == 0) {
                function = loop ? (function + 1) % N_FUNCTIONS
                                : (uint32_t)g_rand_int_range(rand, 0, N_FUNCTIONS);
                left = loop ? G_E / (function + 1) : -log(1 - g_rand_double(rand));
            }
            double spent = fmin(left, room);
            for (size_t e = 0; e < RARE; e++)
                counts[e] += lround(spent * PERIOD * true_rate(function, e));
            left -= spent;
            room -= spent;
        }
        td_tally_add(tally, &(TdWindow){.counts = counts, .sound = true},
                     td_tally_key(tally, TD_TALLY_ROOT, function));
    }
    return tally;
}

static void test_one_row(gconstpointer loop) {
    g_autoptr(TdTally) tally = simulate(1, loop != NULL);
    g_autoptr(TdCounter) counter = td_counter_new(tally, owns, weighs, false);
    for (uint32_t function = 0; function < N_FUNCTIONS; function++) {
        uint32_t key = td_tally_key(tally, TD_TALLY_ROOT, function);
        uint64_t plain[N_EVENTS] = {0};
        td_tally_add_plain(tally, key, plain, &(uint64_t){0});
        const TdCount *counts = td_counter_count(counter, &key, 1);
        g_assert_cmpfloat_with_epsilon(counts[0].count / (double)plain[0], 1, 1e-9);
        for (size_t e = 1; e < RARE; e++)
            g_assert_cmpfloat_with_epsilon(counts[e].count / counts[0].count,
                                           true_rate(function, e), 0.05);
    }
}

static void assert_identical(const TdCount *one, const TdCount *other) {
    for (size_t e = 0; e < N_EVENTS; e++) {
        g_assert_cmpfloat(one[e].count, ==, other[e].count);
        g_assert_cmpfloat(one[e].doubt, ==, other[e].doubt);
        g_assert_cmpfloat(one[e].unseen, ==, other[e].unseen);
        for (size_t block = 0; block < TD_N_BLOCKS; block++)
            g_assert_cmpfloat(one[e].residuals[block], ==, other[e].residuals[block]);
    }
}

static void test_numbering(gconstpointer loop) {
    g_autoptr(TdTally) tally = simulate(2, loop != NULL);
    g_autoptr(TdTally) reversed = td_tally_new(&series, 1);
    uint32_t keys[N_FUNCTIONS];
    uint32_t twins[N_FUNCTIONS];
    for (uint32_t i = 0; i < N_FUNCTIONS; i++) {
        keys[i] = td_tally_key(tally, TD_TALLY_ROOT, i);
        twins[i] = td_tally_key(reversed, TD_TALLY_ROOT, N_FUNCTIONS - 1 - i);
    }
    td_tally_merge(reversed, tally, labels, &(uint32_t){0});
    g_autoptr(TdCounter) counter = td_counter_new(tally, owns, weighs, false);
    g_autoptr(TdCounter) other = td_counter_new(reversed, owns, weighs, false);
    for (size_t n = 1; n <= N_FUNCTIONS; n++)
        assert_identical(td_counter_count(counter, keys + N_FUNCTIONS - n, n),
                         td_counter_count(other, twins, n));
}

/* A saved profile may hold any sums at all. */
static void test_contradictions(gconstpointer loop) {
    g_autoptr(TdTally) sound = simulate(3, loop != NULL);
    g_autoptr(GRand) rand = g_rand_new_with_seed(3);
    size_t loaded = 0;
    for (int round = 0; round < 150; round++) {
        g_autoptr(GArray) words = g_array_new(FALSE, FALSE, sizeof(uint64_t));
        td_tally_save(sound, words);
        for (int flips = 0; flips <= round % 8; flips++)
            g_array_index(words, uint64_t, g_rand_int_range(rand, 0, (gint32)words->len)) ^=
                UINT64_MAX >> g_rand_int_range(rand, 0, 64);
        g_autoptr(TdTally) tally =
            td_tally_load(&series, 1, N_FUNCTIONS, (const uint64_t *)words->data, words->len, NULL);
        if (!tally)
            continue;
        loaded++;
        g_autoptr(TdCounter) counter = td_counter_new(tally, owns, weighs, false);
        for (uint32_t key = 0; key < td_tally_n_keys(tally); key++) {
            const TdCount *counts = td_counter_count(counter, &key, 1);
            for (size_t e = 0; e < N_EVENTS; e++)
                g_assert_true(isfinite(counts[e].count) && counts[e].count >= 0);
        }
    }
    g_assert_cmpuint(loaded, >, 50);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/counts/random/match-the-truth", NULL, test_one_row);
    g_test_add_data_func("/counts/loop/match-the-truth", "", test_one_row);
    g_test_add_data_func("/counts/random/ignore-key-numbers", NULL, test_numbering);
    g_test_add_data_func("/counts/loop/ignore-key-numbers", "", test_numbering);
    g_test_add_data_func("/counts/random/survive-contradictions", NULL, test_contradictions);
    g_test_add_data_func("/counts/loop/survive-contradictions", "", test_contradictions);
    return g_test_run();
}
