/* Tallies against a direct count of random windows in random trees. */
#include "profile/store/tallies.h"
#include "profile/tally/ancestry.h"
#include "profile/tally/sums.h"

#include <string.h>

enum {
    N_EVENTS = 4,
    N_TRACKS = 4, /* two for each series */
    N_THREADS = 2,
    N_LABELS = 6,
    N_KEYS = 60,
    N_WINDOWS = 3000,
};

static const TdSeries series[] = {{0, 3, TD_METHOD_LEADER, false, false},
                                  {3, 1, TD_METHOD_EVENTS, true, false}};
static const TdShape shape = {1, {TD_BY_STACK}, TD_SUM_ESTIMATES};

typedef struct {
    uint64_t counts[3];
    TdWindow window;
    uint32_t key;
    uint32_t history[2];
    uint32_t thread_before;
} Sample;

typedef struct {
    TdTally *tally;
    Sample samples[N_WINDOWS];
} Run;

static void free_run(Run *run) {
    td_tally_free(run->tally);
    g_free(run);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, free_run)

static uint32_t draw(GRand *rand, uint32_t end) {
    return g_rand_int_range(rand, 0, (gint32)end);
}

/* The tree grows while windows arrive, as it does in a recording. */
static Run *random_run(uint32_t seed) {
    g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
    Run *run = g_new0(Run, 1);
    run->tally = td_tally_new(shape, series, G_N_ELEMENTS(series));
    uint32_t history[N_TRACKS][2] = {0};
    uint32_t threads[N_THREADS] = {0};
    for (size_t i = 0; i < N_WINDOWS; i++) {
        uint32_t n_keys = td_tally_n_keys(run->tally);
        if (n_keys < N_KEYS && draw(rand, 8) == 0)
            td_tally_key(run->tally, n_keys - 1 - draw(rand, MIN(n_keys, 8)), draw(rand, N_LABELS));
        Sample *sample = &run->samples[i];
        uint32_t track = draw(rand, N_TRACKS);
        for (size_t e = 0; e < G_N_ELEMENTS(sample->counts); e++)
            sample->counts[e] = draw(rand, 1000);
        sample->window = (TdWindow){sample->counts,        track % 2,          track,
                                    draw(rand, N_THREADS), draw(rand, 10) > 0, draw(rand, 3) == 0};
        sample->key = draw(rand, 3) == 0    ? history[track][draw(rand, 2)]
                      : draw(rand, 12) == 0 ? TD_NONE
                                            : draw(rand, n_keys);
        memcpy(sample->history, history[track], sizeof sample->history);
        sample->thread_before = threads[sample->window.thread];
        if (series[sample->window.series].skids)
            threads[sample->window.thread] = sample->key;
        history[track][1] = history[track][0];
        history[track][0] = sample->key;
        td_tally_add(run->tally, &sample->window, sample->key);
    }
    return run;
}

static bool lies_in(const TdTally *tally, uint32_t key, uint32_t top) {
    while (key != TD_NONE && key != top)
        key = td_tally_parent(tally, key);
    return key == top;
}

static void count_directly(const Run *run, uint32_t top, uint64_t *sound, uint64_t *unsound) {
    const TdCellLayout *layout = td_tally_layout(run->tally);
    for (const Sample *sample = run->samples; sample < run->samples + N_WINDOWS; sample++) {
        const TdSeries *own = &series[sample->window.series];
        uint64_t *sums =
            (sample->window.sound ? sound : unsound) + layout->offsets[sample->window.series];
        bool ends = lies_in(run->tally, sample->key, top);
        bool sound_group = sample->window.sound && own->method == TD_METHOD_LEADER;
        bool began = lies_in(run->tally, sample->history[0], top);
        const bool counted[TD_N_CLASSES] = {
            [TD_WINDOWS_ENDING] = ends,
            [TD_WINDOWS_STARTING] = sound_group && began,
            [TD_WINDOWS_WITHIN] = sound_group && began && ends,
        };
        for (TdWindowClass class = 0; class < TD_N_CLASSES; class ++)
            for (size_t word = 0; counted[class] && word <= own->n_events; word++)
                sums[td_class_offset(own, class) + word] += word ? sample->counts[word - 1] : 1;
        if (ends && sound_group && lies_in(run->tally, sample->history[1], top)) {
            sums[td_sequence_offset(own, TD_SEQUENCE_MATCH)]++;
            sums[td_sequence_offset(own, TD_SEQUENCE_TRIPLE)] += began;
        }
        if (ends && sample->window.sound && own->skids) {
            uint64_t *pairs = sound + layout->offsets[layout->n_series];
            pairs[TD_PAIRS_REPEATED] += began;
            pairs[TD_PAIRS_CLOSE] += sample->window.close;
            pairs[TD_PAIRS_CLOSE_REPEATED] +=
                sample->window.close && lies_in(run->tally, sample->thread_before, top);
        }
    }
}

static uint64_t *gather(TdTally *tally, uint32_t key) {
    uint64_t *cells = g_new0(uint64_t, (TD_N_BLOCKS + 1) * td_tally_layout(tally)->width);
    td_tally_gather(tally, key, cells);
    return cells;
}

static void check_key(const Run *run, uint32_t key) {
    const TdCellLayout *layout = td_tally_layout(run->tally);
    g_autofree uint64_t *sound = g_new0(uint64_t, layout->width);
    g_autofree uint64_t *unsound = g_new0(uint64_t, layout->width);
    count_directly(run, key, sound, unsound);
    g_autofree uint64_t *cells = gather(run->tally, key);
    for (size_t word = 0; word < layout->width; word++) {
        uint64_t sum = 0;
        for (size_t block = 0; block < TD_N_BLOCKS; block++)
            sum += cells[block * layout->width + word];
        g_assert_cmpuint(sum, ==, sound[word]);
        g_assert_cmpuint(cells[TD_UNSOUND_BLOCK * layout->width + word], ==, unsound[word]);
    }

    uint64_t counts[N_EVENTS] = {0};
    uint64_t samples[G_N_ELEMENTS(series)] = {0};
    td_tally_add_plain(run->tally, key, counts, samples);
    for (size_t s = 0; s < G_N_ELEMENTS(series); s++)
        for (size_t word = 0; word <= series[s].n_events; word++)
            g_assert_cmpuint(word ? counts[series[s].first_event + word - 1] : samples[s], ==,
                             sound[layout->offsets[s] + word] + unsound[layout->offsets[s] + word]);
}

static void test_sums(void) {
    for (uint32_t seed = 0; seed < 10; seed++) {
        g_autoptr(Run) run = random_run(seed);
        for (uint32_t key = 0; key < td_tally_n_keys(run->tally); key++)
            check_key(run, key);
    }
}

/* Labels that stand for their own numbers. */
static TdLabels *numbered_labels(int32_t count) {
    TdLabels *labels = td_labels_new();
    for (int32_t i = 0; i < count; i++)
        td_labels_intern(labels, &(TdLabel){.number = i});
    return labels;
}

typedef struct {
    TdLabels *labels;
    TdTexts texts;
    GString *counts, *estimates;
} Saved;

static void clear_saved(Saved *file) {
    td_labels_free(file->labels);
    td_texts_deinit(&file->texts);
    g_string_free(file->counts, TRUE);
    g_string_free(file->estimates, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Saved, clear_saved)

static Saved saved(const TdTally *tally, int32_t n_labels) {
    Saved file = {numbered_labels(n_labels), .counts = g_string_new(NULL), g_string_new(NULL)};
    td_texts_init(&file.texts);
    td_tally_save(tally, file.labels, &file.texts, file.counts, file.estimates);
    return file;
}

/* NULL after a fault. */
static TdTally *loaded(const Saved *file) {
    g_autoptr(TdTally) tally = td_tally_new(shape, series, G_N_ELEMENTS(series));
    TdFields counts = td_fields_of(file->counts->str, file->counts->len);
    TdFields estimates = td_fields_of(file->estimates->str, file->estimates->len);
    td_tally_load(tally, file->labels, &file->texts, &counts, &estimates);
    return counts.fault || estimates.fault ? NULL : g_steal_pointer(&tally);
}

/* `other` must have every key of `tally`, under any number. */
static void assert_same_sums(TdTally *tally, TdTally *other) {
    uint32_t n_keys = td_tally_n_keys(tally);
    g_assert_cmpuint(td_tally_n_keys(other), ==, n_keys);
    g_autofree uint32_t *twins = g_new0(uint32_t, n_keys);
    for (uint32_t key = 1; key < n_keys; key++)
        twins[key] =
            td_tally_key(other, twins[td_tally_parent(tally, key)], td_tally_label(tally, key));
    size_t size = (TD_N_BLOCKS + 1) * td_tally_layout(tally)->width * sizeof(uint64_t);
    for (uint32_t key = 0; key < n_keys; key++) {
        g_autofree uint64_t *ours = gather(tally, key);
        g_autofree uint64_t *theirs = gather(other, twins[key]);
        g_assert_cmpmem(ours, size, theirs, size);
    }
}

static void test_save(void) {
    g_autoptr(Run) run = random_run(1);
    g_auto(Saved) file = saved(run->tally, N_LABELS);
    g_autoptr(TdTally) copy = loaded(&file);
    assert_same_sums(run->tally, copy);
    g_auto(Saved) again = saved(copy, N_LABELS);
    g_assert_true(g_string_equal(file.counts, again.counts));
    g_assert_true(g_string_equal(file.estimates, again.estimates));
}

static void test_damage(void) {
    g_autoptr(Run) run = random_run(2);
    g_auto(Saved) file = saved(run->tally, N_LABELS);
    g_autoptr(GRand) rand = g_rand_new_with_seed(2);
    size_t refused = 0;
    for (int round = 0; round < 300; round++) {
        GString *section = round % 2 ? file.counts : file.estimates;
        uint8_t *byte = (uint8_t *)section->str + draw(rand, section->len);
        uint8_t flip = 1U << draw(rand, 8);
        *byte ^= flip;
        g_autoptr(TdTally) tally = loaded(&file);
        refused += tally == NULL;
        *byte ^= flip;
    }
    g_assert_cmpuint(refused, >, 0);
    g_string_truncate(file.estimates, file.estimates->len - 1);
    g_assert_null(loaded(&file));
}

/* Enough runs that the merged tally has more cells than lie between two checkpoints. */
static void test_merge(void) {
    enum {
        N_RUNS = 6
    };
    g_autoptr(TdTally) forwards = td_tally_new(shape, series, G_N_ELEMENTS(series));
    g_autoptr(TdTally) backwards = td_tally_new(shape, series, G_N_ELEMENTS(series));
    g_autoptr(TdTally) half = td_tally_new(shape, series, G_N_ELEMENTS(series));
    size_t n_words = (TD_N_BLOCKS + 1) * td_tally_layout(half)->width;
    g_autofree uint64_t *sum = g_new0(uint64_t, n_words);
    for (uint32_t i = 0; i < N_RUNS; i++) {
        g_autoptr(Run) run = random_run(i);
        g_autoptr(Run) mirror = random_run(N_RUNS - 1 - i);
        td_tally_gather(run->tally, TD_TALLY_ROOT, sum);
        td_tally_merge(forwards, run->tally, NULL, NULL);
        td_tally_merge(i % 2 ? backwards : half, mirror->tally, NULL, NULL);
    }
    td_tally_merge(backwards, half, NULL, NULL);
    assert_same_sums(forwards, backwards);
    g_autofree uint64_t *merged = gather(forwards, TD_TALLY_ROOT);
    g_assert_cmpmem(merged, n_words * sizeof *sum, sum, n_words * sizeof *sum);
}

static void test_merge_other_series(void) {
    static const TdSeries swapped[] = {{0, 1, TD_METHOD_EVENTS, true, false},
                                       {1, 3, TD_METHOD_LEADER, false, false}};
    static const uint32_t swap[] = {1, 0};
    g_autoptr(Run) run = random_run(3);
    g_autoptr(TdTally) there = td_tally_new(shape, swapped, G_N_ELEMENTS(swapped));
    g_autoptr(TdTally) back = td_tally_new(shape, series, G_N_ELEMENTS(series));
    td_tally_merge(there, run->tally, NULL, swap);
    td_tally_merge(back, there, NULL, swap);
    assert_same_sums(run->tally, back);
}

static size_t bytes_after(size_t n_windows) {
    const uint32_t n_keys = 2000;
    const uint64_t counts[] = {1, 2, 3};
    g_autoptr(TdTally) tally = td_tally_new(shape, series, G_N_ELEMENTS(series));
    g_autoptr(GRand) rand = g_rand_new_with_seed(4);
    for (size_t i = 0; i < n_windows; i++)
        td_tally_add(tally, &(TdWindow){.counts = counts, .sound = true},
                     td_tally_key(tally, TD_TALLY_ROOT, draw(rand, n_keys)));
    g_auto(Saved) file = saved(tally, (int32_t)n_keys);
    return file.estimates->len;
}

static void test_size(void) {
    g_assert_cmpuint(bytes_after(400000), <, 4 * bytes_after(25000));
}

/* Each key of the spine is a second child, and so begins a chain: paths take several strides. */
static void test_common_keys(void) {
    g_autoptr(TdTally) tally = td_tally_new(shape, series, G_N_ELEMENTS(series));
    for (uint32_t depth = 0, spine = TD_TALLY_ROOT; depth < 3 * TD_PATH_STRIDE + 2; depth++) {
        td_tally_key(tally, td_tally_key(tally, spine, 0), 0);
        td_tally_key(tally, spine, 1);
        spine = td_tally_key(tally, spine, 2);
    }
    g_autoptr(GArray) paths = td_paths_new();
    uint32_t n_keys = td_tally_n_keys(tally);
    g_autofree TdLeaf *leaves = g_new(TdLeaf, n_keys);
    for (uint32_t key = 0; key < n_keys; key++)
        leaves[key] = (TdLeaf){key, td_paths_add(paths, tally, key)};
    for (uint32_t a = 0; a < n_keys; a++) {
        for (uint32_t b = 0; b < n_keys; b++) {
            uint32_t above = a;
            while (!lies_in(tally, b, above))
                above = td_tally_parent(tally, above);
            g_assert_cmpuint(td_common_key(paths, tally, leaves[a], leaves[b]), ==, above);
        }
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/tally/sums-match-a-direct-count", test_sums);
    g_test_add_func("/tally/finds-common-keys", test_common_keys);
    g_test_add_func("/tally/saves-and-loads", test_save);
    g_test_add_func("/tally/survives-damage", test_damage);
    g_test_add_func("/tally/merges-in-any-order", test_merge);
    g_test_add_func("/tally/merges-reordered-series", test_merge_other_series);
    g_test_add_func("/tally/grows-slower-than-its-windows", test_size);
    return g_test_run();
}
