#include "base/index.h"

#include <glib.h>
#include <string.h>

static void grow(TdIndex *index) {
    TdIndex old = *index;
    index->capacity = MAX(16, old.capacity * 2);
    index->slots = g_new(TdIndexSlot, index->capacity);
    memset(index->slots, 0xff, index->capacity * sizeof *index->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].value != TD_NONE)
            *td_index_slot(index, old.slots[i].key) = old.slots[i];
    g_free(old.slots);
}

void td_index_set(TdIndex *index, uint64_t key, uint32_t value) {
    if (index->count * 8 >= index->capacity * 5)
        grow(index);
    TdIndexSlot *slot = td_index_slot(index, key);
    index->count += slot->value == TD_NONE;
    *slot = (TdIndexSlot){key, value};
}

void td_index_clear(TdIndex *index) {
    g_free(index->slots);
    *index = (TdIndex){0};
}
