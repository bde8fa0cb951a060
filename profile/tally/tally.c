#include "profile/tally/tally.h"

#include "base/error.h"

#include <string.h>

typedef struct {
    uint32_t parent, label, first_child, next_sibling;
} Key;

struct TdTally {
    TdSeries *series;
    size_t n_series, n_events, width;
    GArray *keys;
    GArray *sums; /* for each key: plain counts, sound counts, samples */
    TdIndex index;
};

static Key *key_at(const TdTally *tally, uint32_t key) {
    return &g_array_index(tally->keys, Key, key);
}

static uint64_t *sums_at(const TdTally *tally, uint32_t key) {
    return &g_array_index(tally->sums, uint64_t, key * tally->width);
}

static uint32_t append_key(TdTally *tally, Key key) {
    g_array_append_val(tally->keys, key);
    g_array_set_size(tally->sums, tally->keys->len * tally->width);
    return tally->keys->len - 1;
}

TdTally *td_tally_new(const TdSeries *series, size_t n_series) {
    TdTally *tally = g_new0(TdTally, 1);
    tally->series = g_memdup2(series, n_series * sizeof *series);
    tally->n_series = n_series;
    for (size_t s = 0; s < n_series; s++)
        tally->n_events += series[s].n_events;
    tally->width = 2 * tally->n_events + n_series;
    tally->keys = g_array_new(FALSE, FALSE, sizeof(Key));
    tally->sums = g_array_new(FALSE, TRUE, sizeof(uint64_t));
    append_key(tally, (Key){TD_NONE, TD_NONE, TD_NONE, TD_NONE});
    return tally;
}

void td_tally_free(TdTally *tally) {
    if (!tally)
        return;
    g_free(tally->series);
    g_array_unref(tally->keys);
    g_array_unref(tally->sums);
    td_index_clear(&tally->index);
    g_free(tally);
}

uint32_t td_tally_key(TdTally *tally, uint32_t parent, uint32_t label) {
    uint32_t key = td_index_get(&tally->index, td_pair_key(parent, label));
    if (key != TD_NONE)
        return key;
    key = append_key(tally, (Key){parent, label, TD_NONE, key_at(tally, parent)->first_child});
    key_at(tally, parent)->first_child = key;
    td_index_set(&tally->index, td_pair_key(parent, label), key);
    return key;
}

uint32_t td_tally_n_keys(const TdTally *tally) {
    return tally->keys->len;
}

uint32_t td_tally_parent(const TdTally *tally, uint32_t key) {
    return key_at(tally, key)->parent;
}

uint32_t td_tally_label(const TdTally *tally, uint32_t key) {
    return key_at(tally, key)->label;
}

void td_tally_add(TdTally *tally, const TdWindow *window, uint32_t key) {
    const TdSeries *series = &tally->series[window->series];
    for (; key != TD_NONE; key = key_at(tally, key)->parent) {
        uint64_t *sums = sums_at(tally, key);
        for (size_t e = 0; e < series->n_events; e++) {
            sums[series->first_event + e] += window->counts[e];
            if (window->sound)
                sums[tally->n_events + series->first_event + e] += window->counts[e];
        }
        sums[2 * tally->n_events + window->series]++;
    }
}

void td_tally_merge(TdTally *into, const TdTally *from, const uint32_t *label_map,
                    const uint32_t *series_map) {
    g_autofree uint32_t *keys = g_new0(uint32_t, from->keys->len);
    for (uint32_t k = 0; k < from->keys->len; k++) {
        if (k)
            keys[k] = td_tally_key(into, keys[key_at(from, k)->parent],
                                   label_map[key_at(from, k)->label]);
        uint64_t *to = sums_at(into, keys[k]);
        const uint64_t *sums = sums_at(from, k);
        for (size_t s = 0; s < from->n_series; s++) {
            size_t a = into->series[series_map[s]].first_event, b = from->series[s].first_event;
            for (size_t e = 0; e < from->series[s].n_events; e++) {
                to[a + e] += sums[b + e];
                to[into->n_events + a + e] += sums[from->n_events + b + e];
            }
            to[2 * into->n_events + series_map[s]] += sums[2 * from->n_events + s];
        }
    }
}

void td_tally_save(const TdTally *tally, GArray *words) {
    for (uint32_t k = 0; k < tally->keys->len; k++) {
        uint64_t head[] = {key_at(tally, k)->parent, key_at(tally, k)->label};
        g_array_append_vals(words, head, 2);
        g_array_append_vals(words, sums_at(tally, k), tally->width);
    }
}

TdTally *td_tally_load(const TdSeries *series, size_t n_series, uint32_t n_labels,
                       const uint64_t *words, size_t n_words, GError **error) {
    g_autoptr(TdTally) tally = td_tally_new(series, n_series);
    size_t step = tally->width + 2;
    for (size_t k = 0; (k + 1) * step <= n_words; k++, words += step) {
        if (k && (words[0] >= k || words[1] >= n_labels ||
                  td_tally_key(tally, words[0], words[1]) != k)) {
            (void)td_fail(error, TD_ERROR_MALFORMED, "a key is out of place");
            return NULL;
        }
        memcpy(sums_at(tally, k), words + 2, tally->width * sizeof *words);
    }
    return g_steal_pointer(&tally);
}

void td_tally_add_plain(TdTally *tally, uint32_t key, uint64_t *counts, uint64_t *samples) {
    for (size_t e = 0; e < tally->n_events; e++)
        counts[e] += sums_at(tally, key)[e];
    for (size_t s = 0; s < tally->n_series; s++)
        samples[s] += sums_at(tally, key)[2 * tally->n_events + s];
}

size_t td_tally_n_events(const TdTally *tally) {
    return tally->n_events;
}

const uint64_t *td_tally_sums(const TdTally *tally, uint32_t key) {
    return sums_at(tally, key);
}
