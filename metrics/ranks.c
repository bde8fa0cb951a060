#include "metrics/ranks.h"

#include "metrics/core.h"
#include "metrics/rank_names.h"
#include "metrics/weights.h"
#include "profile/store/order.h"

#include <math.h>
#include <string.h>

/* A rank stands out only if it is far from its peers by their own spread, by more than sampling
 * explains, and by enough to matter. */
enum {
    FEWEST_PEERS = 3
};
static const double PEER_SIGMAS = 5; /* of 1,000 normal ranks, none is this far out by chance */
static const double MAD_TO_SIGMA = 1.483; /* scales a median absolute deviation, if normal */
static const double NOISE_SIGMAS = 4;
static const double LEAST_FACTOR = 0.2; /* of the median, for time and IPC */
static const double LEAST_POINTS = 5;   /* for nodes */
static const double WINDOW_POINTS = 25; /* how much a node commonly varies between samples */

/* Ranks that recorded the same events. */
typedef struct {
    const TdBindingInfo *info;
    GPtrArray *ranks; /* of TdRank */
} Peers;

/* These stand for time where a quantity's index is expected. */
#define WEIGHT SIZE_MAX
#define WORK (SIZE_MAX - 1)

static double figure(const TdRank *rank, size_t quantity) {
    return quantity == WEIGHT ? (double)rank->row.weight
           : quantity == WORK ? (double)rank->work
                              : rank->row.values[quantity].value;
}

static int by_size(const void *a, const void *b) {
    return TD_COMPARE(*(const double *)a, *(const double *)b);
}

/* Sorts `figures`. */
static TdSpread spread_of(GArray *figures) {
    size_t n = figures->len;
    if (n == 0)
        return (TdSpread){NAN, NAN, NAN};
    g_array_sort(figures, by_size);
    const double *sorted = (const double *)figures->data;
    return (TdSpread){sorted[0], (sorted[(n - 1) / 2] + sorted[n / 2]) / 2, sorted[n - 1]};
}

static GArray *figures_of(const GPtrArray *ranks, size_t quantity) {
    GArray *figures = g_array_sized_new(FALSE, FALSE, sizeof(double), ranks->len);
    for (size_t i = 0; i < ranks->len; i++) {
        double value = figure(ranks->pdata[i], quantity);
        if (isfinite(value))
            g_array_append_val(figures, value);
    }
    return figures;
}

static TdSpread spread_among(const GPtrArray *ranks, size_t quantity) {
    g_autoptr(GArray) figures = figures_of(ranks, quantity);
    return spread_of(figures);
}

/* Outliers */

static bool is_node(const TdBindingInfo *info, size_t quantity) {
    return quantity < info->n_nodes;
}

/* The least distance from the median that both matters and cannot be sampling noise. */
static double least_distance(const Peers *peers, const TdRank *rank, size_t quantity,
                             double median) {
    double samples = (double)rank->row.samples;
    double noise = samples > 0 ? NOISE_SIGMAS / sqrt(samples) : 0;
    if (is_node(peers->info, quantity))
        return fmax(LEAST_POINTS, noise * WINDOW_POINTS);
    /* For time, this is the Poisson noise of a rank at the median, sampled at this one's period. */
    double scale = quantity == WORK ? sqrt(median * figure(rank, WEIGHT)) : median;
    return fmax(LEAST_FACTOR * median, noise * scale);
}

/* The figure in which a rank lies furthest out so far. */
typedef struct {
    double excess; /* its distance from the median, over the distance that is tolerated */
    size_t quantity;
    double median;
} Extreme;

static void find_extremes(const Peers *peers, size_t quantity, Extreme *extremes) {
    g_autoptr(GArray) figures = figures_of(peers->ranks, quantity);
    if (figures->len < FEWEST_PEERS)
        return;
    double median = spread_of(figures).median;
    for (size_t i = 0; i < figures->len; i++)
        g_array_index(figures, double, i) = fabs(g_array_index(figures, double, i) - median);
    double usual = PEER_SIGMAS * MAD_TO_SIGMA * spread_of(figures).median;
    for (size_t i = 0; i < peers->ranks->len; i++) {
        const TdRank *rank = peers->ranks->pdata[i];
        double tolerated = fmax(usual, least_distance(peers, rank, quantity, median));
        double excess = fabs(figure(rank, quantity) - median) / tolerated;
        if (excess > fmax(1, extremes[i].excess))
            extremes[i] = (Extreme){excess, quantity, median};
    }
}

/* Adds to each rank's deviations the most extreme of `quantities`, if any stands out. */
static void find_deviations(const Peers *peers, const size_t *quantities, size_t n_quantities) {
    g_autofree Extreme *extremes = g_new0(Extreme, peers->ranks->len);
    for (size_t i = 0; i < n_quantities; i++)
        find_extremes(peers, quantities[i], extremes);
    for (size_t i = 0; i < peers->ranks->len; i++) {
        if (extremes[i].excess == 0)
            continue;
        TdRank *rank = peers->ranks->pdata[i];
        size_t quantity = extremes[i].quantity;
        rank->deviations[rank->n_deviations++] =
            (TdDeviation){quantity == WORK ? NULL : &peers->info->quantities[quantity],
                          figure(rank, quantity), extremes[i].median};
    }
}

/* Time first, and then behaviour: the nodes or, where there are none, IPC. */
static void judge(const Peers *peers) {
    const TdBindingInfo *info = peers->info;
    g_autofree size_t *behaviour = g_new(size_t, info->n_quantities);
    size_t n = 0;
    for (size_t i = 0; i < info->n_quantities; i++)
        if (is_node(info, i) || (n == 0 && g_str_equal(info->quantities[i].id, "ipc")))
            behaviour[n++] = i;
    find_deviations(peers, &(size_t){WORK}, 1);
    find_deviations(peers, behaviour, n);
}

static void judge_all(TdRanks *ranks, const GPtrArray *sources, const TdBindingInfo *info) {
    g_autoptr(GHashTable) by_events =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (size_t i = 0; i < ranks->n_ranks; i++) {
        void *key = GUINT_TO_POINTER(((const TdSource *)sources->pdata[i])->run);
        if (!g_hash_table_contains(by_events, key))
            g_hash_table_insert(by_events, key, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(by_events, key), &ranks->ranks[i]);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, by_events);
    for (void *alike; g_hash_table_iter_next(&each, NULL, &alike);)
        judge(&(Peers){info, alike});
}

/* Rows */

static TdRank rank_of(const TdCore *core, const TdSource *source, size_t place) {
    TdCoreState *state = core->state;
    size_t n_events = state->profile->n_events;
    bool without_waiting = td_core_waits(core);
    const uint64_t *measured = without_waiting ? source->useful
                               : state->raw    ? source->totals
                                               : source->sound;
    uint64_t *counts = td_core_allocate(state, n_events, sizeof *counts);
    g_autofree char *name = td_public_name(source->name, place);
    TdRow row = {.name = td_row_names_keep(state->names, name), .samples = source->samples};
    td_core_evaluate_row(state, memcpy(counts, measured, n_events * sizeof *counts), &row);

    g_autofree double *weights = td_event_weights(state->profile, core->info, source);
    row.weight = td_weigh(weights, source->totals, n_events);
    double useful = (double)td_weigh(weights, source->useful, n_events) /
                    (double)MAX(td_weigh(weights, source->sound, n_events), 1);
    return (TdRank){.row = row,
                    .file = td_row_names_keep(state->names, source->name),
                    .seconds = (double)source->duration / 1e9,
                    .work = without_waiting && useful < 1 ? (uint64_t)(useful * (double)row.weight)
                                                          : row.weight};
}

static void summarise(TdRanks *ranks, const TdBindingInfo *info) {
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    uint64_t weight = 0;
    for (size_t i = 0; i < ranks->n_ranks; i++) {
        g_ptr_array_add(all, &ranks->ranks[i]);
        weight += ranks->ranks[i].row.weight;
    }
    for (size_t i = 0; weight > 0 && i < ranks->n_ranks; i++)
        ranks->ranks[i].row.share = 100 * (double)ranks->ranks[i].row.weight / (double)weight;
    ranks->weight = spread_among(all, WEIGHT);
    ranks->work = spread_among(all, WORK);
    for (size_t i = 0; i < info->n_quantities; i++)
        ranks->values[i] = spread_among(all, i);
}

TdRanks *td_core_make_ranks(const TdCore *core) {
    TdCoreState *state = core->state;
    if (state->profile->sources->len < 2)
        return NULL;
    g_autoptr(GPtrArray) sources = td_sorted_sources(state->profile);
    TdRanks *ranks = td_core_allocate(state, 1, sizeof *ranks);
    ranks->n_ranks = sources->len;
    ranks->ranks = td_core_allocate(state, sources->len, sizeof(TdRank));
    ranks->values = td_core_allocate(state, core->info->n_quantities, sizeof(TdSpread));
    for (size_t i = 0; i < sources->len; i++)
        ranks->ranks[i] = rank_of(core, sources->pdata[i], i);
    summarise(ranks, core->info);
    judge_all(ranks, sources, core->info);
    return ranks;
}
