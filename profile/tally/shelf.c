#include "profile/tally/shelf.h"

#include "base/varint.h"
#include "profile/tally/private.h"

#include <string.h>

enum {
    MOST_UNSHELVED_PROFILES = 8,
};

struct TdShelf {
    GPtrArray *unpacked; /* tallies, all of one owner */
};

/* Its length, and then its 32-bit words. Most of those are zeros, which are counted. */
static void pack_array(GString *out, GArray *array) {
    size_t n_words = (size_t)array->len * g_array_get_element_size(array) / sizeof(uint32_t);
    td_append_varint(out, array->len);
    g_autofree uint32_t *words = g_array_steal(array, NULL);
    for (size_t at = 0, next = 0; at < n_words; at = ++next) {
        while (next + 1 < n_words && words[next] == 0)
            next++;
        td_append_varint(out, next - at);
        td_append_varint(out, words[next]);
    }
}

static uint64_t take_varint(const uint8_t **in) {
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = *(*in)++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
}

static void unpack_array(const uint8_t **in, GArray *array) {
    g_array_set_size(array, take_varint(in));
    size_t n_words = (size_t)array->len * g_array_get_element_size(array) / sizeof(uint32_t);
    uint32_t *words = (uint32_t *)array->data;
    if (n_words)
        memset(words, 0, n_words * sizeof *words);
    for (size_t at = 0; at < n_words; at++) {
        at += take_varint(in);
        words[at] = (uint32_t)take_varint(in);
    }
}

static void pack(TdTally *tally) {
    g_autoptr(GString) out = g_string_new(NULL);
    pack_array(out, tally->uses);
    pack_array(out, tally->links);
    pack_array(out, tally->cells);
    tally->packed = g_memdup2(out->str, out->len);
    g_clear_pointer(&tally->stream, td_stream_free);
    g_clear_pointer(&tally->subtrees, td_subtrees_free);
    td_index_clear(&tally->children);
}

void td_tally_unpack(TdTally *tally) {
    GPtrArray *unpacked = tally->shelf->unpacked;
    while (unpacked->len && ((TdTally *)unpacked->pdata[0])->owner != tally->owner)
        pack(g_ptr_array_steal_index_fast(unpacked, 0));
    g_ptr_array_add(unpacked, tally);

    g_autofree uint8_t *packed = g_steal_pointer(&tally->packed);
    const uint8_t *in = packed;
    unpack_array(&in, tally->uses);
    unpack_array(&in, tally->links);
    unpack_array(&in, tally->cells);
    for (uint32_t key = 0; key < tally->keys->len; key++)
        td_index_set(&tally->children, td_key_at(tally, key)->hash, key);
}

TdShelf *td_shelf_new(size_t n_profiles) {
    if (n_profiles <= MOST_UNSHELVED_PROFILES)
        return NULL;
    TdShelf *shelf = g_rc_box_new(TdShelf);
    shelf->unpacked = g_ptr_array_new();
    return shelf;
}

static void shelf_deinit(void *shelf) {
    g_ptr_array_unref(((TdShelf *)shelf)->unpacked);
}

void td_shelf_unref(TdShelf *shelf) {
    g_rc_box_release_full(shelf, shelf_deinit);
}

void td_tally_leave_shelf(TdTally *tally) {
    if (tally->shelf)
        g_ptr_array_remove_fast(tally->shelf->unpacked, tally);
    g_clear_pointer(&tally->shelf, td_shelf_unref);
}

void td_shelve(TdShelf *shelf, GPtrArray *tallies) {
    for (guint i = 0; shelf && i < tallies->len; i++) {
        TdTally *tally = tallies->pdata[i];
        td_tally_leave_shelf(tally);
        tally->shelf = g_rc_box_acquire(shelf);
        tally->owner = tallies;
        if (!tally->packed)
            pack(tally);
    }
}
