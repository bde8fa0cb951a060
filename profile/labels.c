#include "profile/labels.h"

#include "base/index.h"

typedef struct {
    TdLabel label; /* first, so that an entry can be looked up by a bare label */
    uint32_t number;
} Entry;

struct TdLabels {
    GStringChunk *strings;
    GHashTable *known;  /* a set of Entry */
    GPtrArray *entries; /* by number */
};

static uint64_t mix_string(uint64_t hash, const char *text) {
    return td_hash_mix(hash, text ? g_str_hash(text) : 0);
}

static guint label_hash(const void *data) {
    const TdLabel *label = data;
    uint64_t hash = td_hash_mix(label->origin, (uint64_t)label->number);
    return mix_string(mix_string(mix_string(hash, label->symbol), label->dso), label->file);
}

static gboolean label_equal(const void *a, const void *b) {
    return td_label_compare(a, b) == 0;
}

TdLabels *td_labels_new(void) {
    TdLabels *labels = g_new(TdLabels, 1);
    labels->strings = g_string_chunk_new(1 << 16);
    labels->known = g_hash_table_new(label_hash, label_equal);
    labels->entries = g_ptr_array_new_with_free_func(g_free);
    return labels;
}

void td_labels_free(TdLabels *labels) {
    g_string_chunk_free(labels->strings);
    g_hash_table_unref(labels->known);
    g_ptr_array_unref(labels->entries);
    g_free(labels);
}

static const char *keep(TdLabels *labels, const char *text) {
    return text ? g_string_chunk_insert_const(labels->strings, text) : NULL;
}

uint32_t td_labels_intern(TdLabels *labels, const TdLabel *label) {
    Entry *entry = g_hash_table_lookup(labels->known, label);
    if (entry)
        return entry->number;
    entry = g_new(Entry, 1);
    entry->number = labels->entries->len;
    entry->label = (TdLabel){
        .symbol = keep(labels, label->symbol),
        .unit = keep(labels, label->unit),
        .dso = keep(labels, label->dso),
        .file = keep(labels, label->file),
        .comm = keep(labels, label->comm),
        .origin = label->origin,
        .number = label->number,
    };
    g_hash_table_add(labels->known, entry);
    g_ptr_array_add(labels->entries, entry);
    return entry->number;
}

uint32_t td_labels_count(const TdLabels *labels) {
    return labels->entries->len;
}

const TdLabel *td_labels_get(const TdLabels *labels, uint32_t number) {
    return labels->entries->pdata[number];
}

void td_labels_name_task(TdLabels *labels, uint32_t number, const char *comm, uint64_t origin) {
    Entry *entry = labels->entries->pdata[number];
    g_hash_table_remove(labels->known, entry);
    entry->label.comm = keep(labels, comm);
    entry->label.origin = origin;
    g_hash_table_add(labels->known, entry);
}

int td_label_compare(const TdLabel *a, const TdLabel *b) {
    int order = 0;
    if ((order = g_strcmp0(a->symbol, b->symbol)) || (order = g_strcmp0(a->dso, b->dso)) ||
        (order = g_strcmp0(a->unit, b->unit)) || (order = g_strcmp0(a->file, b->file)) ||
        (order = TD_COMPARE(a->origin, b->origin)) || (order = TD_COMPARE(a->number, b->number)))
        return order;
    return g_strcmp0(a->comm, b->comm);
}
