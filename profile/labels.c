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

TdLabel td_label_part(const TdLabel *label, TdLabelFields fields) {
    return (TdLabel){
        .symbol = fields & TD_LABEL_SYMBOL ? label->symbol : NULL,
        .unit = fields & TD_LABEL_SYMBOL ? label->unit : NULL,
        .dso = fields & TD_LABEL_DSO ? label->dso : NULL,
        .file = fields & TD_LABEL_FILE ? label->file : NULL,
        .comm = fields & TD_LABEL_COMM ? label->comm : NULL,
        .build_id = fields & TD_LABEL_OFFSET ? label->build_id : NULL,
        .offset = fields & TD_LABEL_OFFSET ? label->offset : 0,
        .origin = fields & TD_LABEL_ORIGIN ? label->origin : 0,
        .kind = fields & TD_LABEL_KIND ? label->kind : NULL,
        .text = fields & TD_LABEL_KIND ? label->text : NULL,
        .depth = fields & TD_LABEL_DEPTH ? label->depth : 0,
        .number = fields & TD_LABEL_NUMBER ? label->number : 0,
    };
}

static uint64_t mix_string(uint64_t hash, const char *text) {
    return td_hash_mix(hash, text ? g_str_hash(text) : 0);
}

static guint label_hash(const void *data) {
    const TdLabel *label = data;
    uint64_t hash = td_hash_mix(label->origin, (uint64_t)label->number);
    hash = mix_string(td_hash_mix(hash, label->offset), label->comm);
    return mix_string(mix_string(mix_string(hash, label->symbol), label->dso), label->file);
}

static gboolean label_equal(const void *a, const void *b) {
    return td_label_compare(a, b) == 0;
}

TdLabels *td_labels_new(void) {
    TdLabels *labels = g_new(TdLabels, 1);
    labels->strings = g_string_chunk_new(1 << 13);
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
        .build_id = keep(labels, label->build_id),
        .offset = label->offset,
        .origin = label->origin,
        .kind = keep(labels, label->kind),
        .text = keep(labels, label->text),
        .depth = label->depth,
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

static int compare_texts(const char *a, const char *b) {
    return a == b ? 0 : g_strcmp0(a, b);
}

int td_label_compare(const TdLabel *a, const TdLabel *b) {
    int order = 0;
    if ((order = compare_texts(a->symbol, b->symbol)) || (order = compare_texts(a->dso, b->dso)) ||
        (order = compare_texts(a->unit, b->unit)) || (order = compare_texts(a->file, b->file)) ||
        (order = TD_COMPARE(a->origin, b->origin)) || (order = TD_COMPARE(a->number, b->number)) ||
        (order = compare_texts(a->comm, b->comm)) ||
        (order = compare_texts(a->build_id, b->build_id)) ||
        (order = TD_COMPARE(a->offset, b->offset)) || (order = TD_COMPARE(a->depth, b->depth)) ||
        (order = compare_texts(a->kind, b->kind)))
        return order;
    return compare_texts(a->text, b->text);
}
