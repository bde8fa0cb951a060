#include "metrics/estimate/counts.h"

#include "metrics/estimate/correction.h"

#include "metrics/estimate/unmix.h"

#include <math.h>
#include <string.h>

enum {
    /* Leaves with one part in so many of all samples are the peers. */
    PEER_PARTS = 256,
    /* In a row of several keys, windows within one say nothing of another. Those with one part in
     * so many of the row are corrected one by one, and the rest are left plain. */
    ROW_PARTS = 32,
};

/* The relative variance of one window, where too few blocks show the real one. */
static const double WINDOW_VARIANCE = 0.25;
/* A raw count's standard deviation, as a part of the correction that it goes without. */
static const double RAW_DOUBT = 0.75;

typedef struct {
    TdRates rates;
    TdHabits habits;
    GArray *peers; /* of TdPeer; NULL unless it is a `:S` group */
    double period; /* mean ticks between samples */
} Series;

/* What a key gathers. */
typedef struct {
    uint32_t key;
    size_t n_words;
    uint64_t cells[];
} Part;

struct TdCounter {
    TdTally *tally;
    const TdCellLayout *layout;
    const bool *owns;
    bool raw;
    Series *series;
    Part *row;
    TdCount *counts;
};

static Part *new_part(const TdCounter *counter, uint32_t key) {
    size_t n_words = (TD_N_BLOCKS + 1) * counter->layout->width;
    Part *part = g_malloc0(sizeof *part + n_words * sizeof *part->cells);
    part->key = key;
    part->n_words = n_words;
    if (key != TD_NONE)
        td_tally_gather(counter->tally, key, part->cells);
    return part;
}

/* Rounding follows the order of sums, which must not depend on how the keys are numbered. */
static int compare_parts(gconstpointer a, gconstpointer b) {
    const Part *one = *(Part *const *)a;
    const Part *other = *(Part *const *)b;
    return memcmp(one->cells, other->cells, one->n_words * sizeof *one->cells);
}

static bool is_heavy(const TdCounter *counter, uint32_t key, uint64_t least) {
    return td_tally_samples(counter->tally, key) > MAX(least, TD_FEWEST_SAMPLES - 1);
}

/* The sum of the leaves' samples is at most the root's, unless a loaded tally's sums wrap. */
static GPtrArray *gather_peers(const TdCounter *counter) {
    GPtrArray *parts = g_ptr_array_new_with_free_func(g_free);
    uint64_t least = td_tally_samples(counter->tally, TD_TALLY_ROOT) / PEER_PARTS;
    for (uint32_t key = 1; key < td_tally_n_keys(counter->tally) && parts->len < PEER_PARTS; key++)
        if (td_tally_is_leaf(counter->tally, key) && is_heavy(counter, key, least))
            g_ptr_array_add(parts, new_part(counter, key));
    g_ptr_array_sort(parts, compare_parts);
    return parts;
}

static void clear_peer(gpointer data) {
    TdPeer *peer = data;
    g_free(peer->rates);
    g_free(peer->own);
}

static void study_peers(const TdCounter *counter, Series *series, const GPtrArray *parts) {
    TdRates *rates = &series->rates;
    series->peers = g_array_new(FALSE, FALSE, sizeof(TdPeer));
    g_array_set_clear_func(series->peers, clear_peer);
    g_autofree const uint64_t **cells = g_new(const uint64_t *, parts->len);
    for (size_t i = 0; i < parts->len; i++)
        cells[i] = ((const Part *)parts->pdata[i])->cells;
    td_rates_weigh_events(rates, cells, parts->len);

    g_autofree TdEvidence *evidence = g_new(TdEvidence, parts->len);
    for (size_t i = 0; i < parts->len; i++) {
        const Part *part = parts->pdata[i];
        TdPeer peer = {.key = part->key, .evidence = td_rates_measure(rates, part->cells)};
        if (!td_has_edges(&peer.evidence))
            continue;
        peer.rates = g_memdup2(rates->rates, sizeof(double) * TD_N_KINDS * rates->series->n_events);
        evidence[series->peers->len] = peer.evidence;
        g_array_append_val(series->peers, peer);
    }
    series->habits = td_learn_habits(evidence, series->peers->len);
    td_unmix(counter->tally, rates, (TdPeer *)series->peers->data, series->peers->len);
}

TdCounter *td_counter_new(TdTally *tally, const bool *owns, const bool *weighs, bool raw) {
    const TdCellLayout *layout = td_tally_layout(tally);
    TdCounter *counter = g_new0(TdCounter, 1);
    counter->tally = tally;
    counter->layout = layout;
    counter->owns = owns;
    counter->raw = raw;
    counter->series = g_new0(Series, layout->n_series);
    counter->row = new_part(counter, TD_TALLY_ROOT);
    counter->counts = g_new0(TdCount, layout->n_events + 1);
    g_autoptr(GPtrArray) peers = gather_peers(counter);
    for (size_t s = 0; s < layout->n_series; s++) {
        Series *series = &counter->series[s];
        td_rates_init(&series->rates, layout, s, weighs, counter->row->cells);
        series->period = td_sound_word(&series->rates, counter->row->cells, 1) /
                         fmax(1, series->rates.n_windows);
        if (layout->series[s].method == TD_METHOD_LEADER)
            study_peers(counter, series, peers);
    }
    return counter;
}

void td_counter_free(TdCounter *counter) {
    for (size_t s = 0; s < counter->layout->n_series; s++) {
        td_rates_clear(&counter->series[s].rates);
        g_clear_pointer(&counter->series[s].peers, g_array_unref);
    }
    g_free(counter->series);
    g_free(counter->row);
    g_free(counter->counts);
    g_free(counter);
}

static void add_residuals(const TdRates *rates, const TdByKind *weights, size_t event, double size,
                          TdCount *count) {
    size_t n = rates->series->n_events;
    for (TdKind kind = 0; kind < TD_N_KINDS; kind++) {
        const double *residuals = rates->residuals + n * kind * TD_N_BLOCKS + event;
        for (size_t block = 0; weights->of[kind] != 0 && block < TD_N_BLOCKS; block++)
            count->residuals[block] += size * weights->of[kind] * residuals[block * n];
    }
}

static double sparse_variance(const TdEvidence *evidence, const TdByKind *weights) {
    double variance = 0;
    for (TdKind kind = 0; kind < TD_N_KINDS; kind++)
        if (evidence->windows.of[kind] > 0)
            variance += td_square(weights->of[kind] / evidence->blocks.of[kind]) * WINDOW_VARIANCE /
                        evidence->windows.of[kind];
    return variance;
}

/* The key's rates as solved for with its neighbours, if those are better than `correction`, which
 * then keeps only their error. */
static const double *prefer_solved(const Series *series, uint32_t key, const TdEvidence *evidence,
                                   TdCorrection *correction) {
    for (size_t i = 0; i < series->peers->len; i++) {
        const TdPeer *peer = &g_array_index(series->peers, TdPeer, i);
        if (peer->key != key || !peer->own)
            continue;
        bool better = peer->error < td_correction_error(correction, evidence);
        if (better)
            *correction = (TdCorrection){.unseen = peer->error};
        correction->unseen += peer->hazard;
        return better ? peer->own : NULL;
    }
    return NULL;
}

/* Adds a part of the row, which has sound windows. One with no key is a mixture of many. */
static void add_corrected(TdCounter *counter, Series *series, const Part *part) {
    TdRates *rates = &series->rates;
    TdEvidence evidence = td_rates_measure(rates, part->cells);
    TdCorrection correction =
        part->key == TD_NONE
            ? td_leave_plain(&evidence)
            : td_correct(&series->habits, &evidence, !td_tally_is_leaf(counter->tally, part->key));
    const double *solved = prefer_solved(series, part->key, &evidence, &correction);
    TdByKind plain = td_plain_weights(&evidence);
    double sparse = sparse_variance(&evidence, &correction.weights);
    double size = td_plain_word(rates, part->cells, rates->clock);
    for (size_t e = 0; e < rates->series->n_events; e++) {
        TdCount *count = &counter->counts[rates->series->first_event + e];
        double own = fmax(0, solved ? solved[e] : td_weigh(rates, correction.weights, e));
        count->count += size * own;
        count->measured += evidence.sizes.of[TD_WITHIN];
        add_residuals(rates, &correction.weights, e, size, count);
        count->doubt += size * td_weigh(rates, correction.doubt, e);
        count->sparse += sparse * td_square(size * rates->scales[e]);
        count->unseen += correction.unseen * td_square(size * rates->scales[e]);
        if (counter->raw)
            count->doubt += RAW_DOUBT * size * (own - td_weigh(rates, plain, e));
    }
}

static void add_unsound(TdCounter *counter, const TdRates *rates, const Part *part) {
    for (size_t e = 0; e < rates->series->n_events; e++) {
        TdCount *count = &counter->counts[rates->series->first_event + e];
        double plain = td_plain_word(rates, part->cells, 1 + e);
        count->count += plain;
        count->sparse += WINDOW_VARIANCE * plain * plain;
    }
}

static void add_part(TdCounter *counter, const Part *part) {
    for (size_t s = 0; s < counter->layout->n_series; s++) {
        Series *series = &counter->series[s];
        if (series->peers && td_sound_word(&series->rates, part->cells, series->rates.clock) > 0)
            add_corrected(counter, series, part);
        else if (series->peers)
            add_unsound(counter, &series->rates, part);
    }
}

static void add_parts(TdCounter *counter, const uint32_t *keys, size_t n_keys) {
    uint64_t samples = 0;
    for (size_t i = 0; i < n_keys; i++)
        samples += td_tally_samples(counter->tally, keys[i]);
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    Part *rest = new_part(counter, TD_NONE);
    g_ptr_array_add(parts, rest);
    for (size_t i = 0; i < n_keys; i++)
        if (n_keys == 1 || is_heavy(counter, keys[i], samples / ROW_PARTS))
            g_ptr_array_add(parts, new_part(counter, keys[i]));
        else
            td_tally_gather(counter->tally, keys[i], rest->cells);
    g_ptr_array_sort(parts, compare_parts);

    Part *row = counter->row;
    memset(row->cells, 0, row->n_words * sizeof *row->cells);
    for (size_t i = 0; i < parts->len; i++) {
        const Part *part = parts->pdata[i];
        add_part(counter, part);
        for (size_t word = 0; word < row->n_words; word++)
            row->cells[word] += part->cells[word];
    }
}

/* How the row's samples of some series fall among the blocks. */
typedef struct {
    double samples[TD_N_BLOCKS];
    double total;
} Spread;

static void add_to_spread(Spread *spread, const TdRates *rates, const Part *row) {
    for (size_t block = 0; block < TD_N_BLOCKS; block++)
        spread->samples[block] += (double)row->cells[block * rates->width + rates->offset];
    spread->total += td_sound_word(rates, row->cells, 0);
}

static double equal_blocks(const Spread *spread) {
    double squares = 0;
    for (size_t block = 0; block < TD_N_BLOCKS; block++)
        squares += td_square(spread->samples[block]);
    return td_square(spread->total) / fmax(1, squares);
}

/* `groups` is the spread of all `:S` groups, which take turns if there are several. */
static void finish_group(TdCounter *counter, const TdRates *rates, const Spread *groups) {
    const uint64_t *cells = counter->row->cells;
    Spread own = {0};
    add_to_spread(&own, rates, counter->row);
    double size = fmax(1, td_plain_word(rates, cells, rates->clock));
    for (size_t e = 0; e < rates->series->n_events; e++) {
        TdCount *count = &counter->counts[rates->series->first_event + e];
        count->method = TD_METHOD_LEADER;
        count->samples = own.total;
        count->blocks = equal_blocks(&own);
        count->measured *= own.total / fmax(1, groups->total) / size;
        if (counter->raw)
            count->count = td_plain_word(rates, cells, 1 + e);
    }
}

/* Events that sample themselves share their blocks, so what they have in common drops out. */
static void count_own_samples(TdCounter *counter, const Series *series, const Spread *all) {
    const TdRates *rates = &series->rates;
    const uint64_t *cells = counter->row->cells;
    for (size_t e = 0; e < rates->series->n_events; e++) {
        TdCount *count = &counter->counts[rates->series->first_event + e];
        count->method = rates->series->method;
        count->count = td_plain_word(rates, cells, 1 + e);
        count->samples = td_plain_word(rates, cells, 0);
        if (count->method == TD_METHOD_COUNTING)
            continue;
        count->blocks = equal_blocks(all);
        double scale = sqrt(count->blocks / fmax(count->blocks - 1, 0.25));
        double each = td_sound_word(rates, cells, 1 + e) / fmax(1, all->total);
        for (size_t block = 0; block < TD_N_BLOCKS; block++) {
            double sum = (double)cells[block * rates->width + rates->offset + 1 + e];
            count->residuals[block] = (sum - each * all->samples[block]) * scale;
        }
        /* Even an event with no sample here may have counted for most of a period. */
        count->sparse = td_square(series->period);
        count->poisson = td_square(count->count) / fmax(1, count->samples);
    }
}

const TdCount *td_counter_count(TdCounter *counter, const uint32_t *keys, size_t n_keys) {
    memset(counter->counts, 0, counter->layout->n_events * sizeof *counter->counts);
    add_parts(counter, keys, n_keys);

    Spread groups = {0};
    Spread others = {0};
    /* Another kind of core's groups run beside these, and do not take turns with them. */
    for (size_t s = 0; s < counter->layout->n_series; s++)
        if (counter->owns[counter->layout->series[s].first_event])
            add_to_spread(counter->series[s].peers ? &groups : &others, &counter->series[s].rates,
                          counter->row);
    for (size_t s = 0; s < counter->layout->n_series; s++)
        if (counter->series[s].peers)
            finish_group(counter, &counter->series[s].rates, &groups);
        else
            count_own_samples(counter, &counter->series[s], &others);
    return counter->counts;
}
