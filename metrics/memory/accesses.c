#include "metrics/memory/steps.h"
#include "profile/memory/labels.h"
#include "profile/tally/sums.h"

#include <math.h>

/* The timed samples of one level in one range of latencies. */
typedef struct {
    uint64_t range; /* of their latencies */
    TdMemoryLevel level;
    TdVolume size;
} Bucket;

static const TdAccessSums NO_SUMS = {.percentiles = {NAN, NAN, NAN}};

static const struct {
    const char *id;
    double rank;
} percentiles[TD_N_PERCENTILES] = {
    [TD_P50] = {"p50_latency", 50},
    [TD_P95] = {"p95_latency", 95},
    [TD_P99] = {"p99_latency", 99},
};

const char *td_percentile_id(TdPercentile rank) {
    return percentiles[rank].id;
}

const TdAccessSums *td_memory_level(const TdMemory *memory, TdMemoryLevel level) {
    for (size_t i = 0; memory && i < memory->n_levels; i++)
        if (memory->levels[i].level == level)
            return &memory->levels[i];
    return &NO_SUMS;
}

const TdAccessSums *td_memory_sums(const TdMemory *memory) {
    return memory ? &memory->all : &NO_SUMS;
}

static double ratio(uint64_t part, uint64_t whole) {
    return whole ? (double)part / (double)whole : NAN;
}

double td_mean_latency(const TdAccessSums *sums) {
    return ratio(sums->latency, sums->timed);
}

double td_tlb_miss_share(const TdAccessSums *sums) {
    return 100 * ratio(sums->tlb_misses, sums->tlb_known);
}

double td_memory_share(const TdAccessSums *part, const TdAccessSums *whole) {
    return 100 * (whole->latency ? ratio(part->latency, whole->latency)
                                 : ratio(part->samples, whole->samples));
}

double td_level_percent(const TdMemory *memory, TdMemoryLevel level, bool of_latency) {
    const TdAccessSums *part = td_memory_level(memory, level), *whole = td_memory_sums(memory);
    return 100 * (of_latency ? ratio(part->latency, whole->latency)
                             : ratio(part->samples, whole->samples));
}

const TdAccessSums *td_chief_level(const TdMemory *memory) {
    const TdAccessSums *chief = memory->levels;
    for (size_t i = 1; i < memory->n_levels; i++)
        if (td_memory_share(&memory->levels[i], &memory->all) >
            td_memory_share(chief, &memory->all))
            chief = &memory->levels[i];
    return chief;
}

TdVolume td_access_volume(const TdCoreState *state, const TdTally *tally, uint32_t key) {
    const bool *owns = td_binding_info(state->binding)->owns;
    const TdCellLayout *layout = td_tally_layout(tally);
    const uint64_t *cells[TD_N_BLOCKS + 1];
    TdVolume size = {0};
    if (!td_tally_own_cells(tally, key, cells))
        return size;
    for (size_t series = 0; series < layout->n_series; series++) {
        if (owns[state->profile->series[series].first_event]) {
            size.samples += cells[0][layout->offsets[series]];
            size.weight += cells[0][layout->offsets[series] + 1];
        }
    }
    return size;
}

static void add_sums(TdAccessSums *to, const TdAccessSums *more) {
    to->samples += more->samples;
    to->loads += more->loads;
    to->stores += more->stores;
    to->timed += more->timed;
    to->latency += more->latency;
    to->tlb_known += more->tlb_known;
    to->tlb_misses += more->tlb_misses;
    to->remote += more->remote;
    to->locked += more->locked;
    to->contended += more->contended;
    to->contended_latency += more->contended_latency;
}

static TdAccessSums sums_of(TdTimedAccess timed, TdVolume size) {
    TdMemoryAccess access = timed.access;
    return (TdAccessSums){
        .samples = size.samples,
        .loads = size.samples * (access.kind == TD_ACCESS_LOAD),
        .stores = size.samples * (access.kind == TD_ACCESS_STORE),
        .timed = size.samples * timed.timed,
        .latency = size.weight,
        .tlb_known = size.samples * access.tlb_known,
        .tlb_misses = size.samples * access.tlb_miss,
        .remote = size.samples * access.remote,
        .locked = size.samples * access.locked,
        .contended = size.samples * access.contended,
        .contended_latency = size.weight * access.contended,
    };
}

static TdMemory *assemble(TdCoreState *state, const TdAccessSums *levels) {
    size_t n_levels = 0;
    for (TdMemoryLevel level = 0; level < TD_N_LEVELS; level++)
        n_levels += levels[level].samples > 0;
    if (n_levels == 0)
        return NULL;
    TdMemory *memory = td_core_allocate(state, 1, sizeof *memory + n_levels * sizeof *levels);
    memory->all = NO_SUMS;
    for (TdMemoryLevel level = 0; level < TD_N_LEVELS; level++) {
        if (!levels[level].samples)
            continue;
        TdAccessSums *own = &memory->levels[memory->n_levels++];
        *own = NO_SUMS;
        own->level = level;
        add_sums(own, &levels[level]);
        add_sums(&memory->all, own);
    }
    return memory;
}

static int by_range(const void *a, const void *b) {
    return TD_COMPARE(((const Bucket *)a)->range, ((const Bucket *)b)->range);
}

/* By nearest rank. The mean of the range that holds that rank stands for it, and is exact where the
 * range has one value. `buckets` are in order. */
static void find_percentiles(TdAccessSums *sums, const GArray *buckets, bool of_all_levels) {
    const Bucket *all = (const Bucket *)buckets->data;
    TdVolume range = {0};
    uint64_t seen = 0;
    TdPercentile next = 0;
    for (size_t i = 0; i < buckets->len; i++) {
        if (of_all_levels || all[i].level == sums->level) {
            range.samples += all[i].size.samples;
            range.weight += all[i].size.weight;
        }
        if (!range.samples || (i + 1 < buckets->len && all[i + 1].range == all[i].range))
            continue;
        seen += range.samples;
        while (next < TD_N_PERCENTILES &&
               100 * (double)seen >= percentiles[next].rank * (double)sums->timed)
            sums->percentiles[next++] = ratio(range.weight, range.samples);
        range = (TdVolume){0};
    }
}

/* `numbers` leads from a level and a range to its place in `buckets`. */
static void add_to_bucket(GArray *buckets, TdIndex *numbers, Bucket more) {
    uint64_t key = td_pair_key(more.level, (uint32_t)more.range);
    uint32_t number = td_index_get(numbers, key);
    if (number == TD_NONE) {
        td_index_set(numbers, key, g_array_append_val(buckets, more)->len - 1);
        return;
    }
    g_array_index(buckets, Bucket, number).size.samples += more.size.samples;
    g_array_index(buckets, Bucket, number).size.weight += more.size.weight;
}

const TdMemory *td_measure_accesses(TdCoreState *state, const TdTally *tally, const uint32_t *keys,
                                    size_t n_keys) {
    const TdLabels *labels = state->profile->labels;
    TdShape shape = td_tally_shape(tally);
    TdDimension last = shape.dimensions[shape.n_dimensions - 1];
    TdAccessSums levels[TD_N_LEVELS] = {{0}};
    g_autoptr(GArray) buckets = g_array_new(FALSE, FALSE, sizeof(Bucket));
    TdIndex numbers = {0};
    for (size_t i = 0; i < n_keys; i++) {
        uint32_t access = last == TD_BY_ACCESS ? keys[i] : td_tally_parent(tally, keys[i]);
        TdTimedAccess timed =
            td_access_from_label(td_labels_get(labels, td_tally_label(tally, access)));
        Bucket bucket = {td_labels_get(labels, td_tally_label(tally, keys[i]))->offset,
                         timed.access.level, td_access_volume(state, tally, keys[i])};
        TdAccessSums more = sums_of(timed, bucket.size);
        add_sums(&levels[bucket.level], &more);
        if (last == TD_BY_LATENCY && timed.timed)
            add_to_bucket(buckets, &numbers, bucket);
    }
    td_index_clear(&numbers);
    TdMemory *memory = assemble(state, levels);
    if (!memory)
        return NULL;
    g_array_sort(buckets, by_range);
    find_percentiles(&memory->all, buckets, true);
    for (size_t i = 0; i < memory->n_levels; i++)
        find_percentiles(&memory->levels[i], buckets, false);
    return memory;
}

const TdMemory *td_add_memory(TdCoreState *state, const TdMemory *a, const TdMemory *b) {
    if (!a || !b)
        return a ? a : b;
    TdAccessSums levels[TD_N_LEVELS];
    for (TdMemoryLevel level = 0; level < TD_N_LEVELS; level++) {
        levels[level] = *td_memory_level(a, level);
        add_sums(&levels[level], td_memory_level(b, level));
    }
    return assemble(state, levels);
}
