/* Which code and which threads use which data. */
#include "metrics/memory/steps.h"
#include "profile/key_paths.h"
#include "profile/memory/labels.h"

#include <linux/perf_event.h>

G_STATIC_ASSERT(TD_N_DIMENSIONS <= 32);

#define USE (TD_BIT(TD_BY_FUNCTION) | TD_BIT(TD_BY_DATA) | TD_BIT(TD_BY_SITE))

int td_compare_volumes(TdVolume a, TdVolume b) {
    return a.weight != b.weight ? TD_COMPARE(b.weight, a.weight) : TD_COMPARE(b.samples, a.samples);
}

static int by_falling_size(const void *left, const void *right, void *labels) {
    const TdKeyGroup *a = left, *b = right;
    int order = td_compare_volumes(a->size, b->size);
    for (TdDimension by = 0; !order && by < TD_N_DIMENSIONS; by++)
        if (a->labels[by] != b->labels[by])
            order = td_label_compare(td_labels_get(labels, a->labels[by]),
                                     td_labels_get(labels, b->labels[by]));
    return order;
}

static void group_clear(void *group) {
    g_array_unref(((TdKeyGroup *)group)->keys);
}

GArray *td_group_keys(TdCoreState *state, TdTally *tally, const GArray *keys, uint32_t by) {
    GArray *groups = g_array_new(FALSE, FALSE, sizeof(TdKeyGroup));
    g_array_set_clear_func(groups, group_clear);
    TdIndex numbers = {0};
    for (uint32_t i = 0; i < (keys ? keys->len : td_tally_n_keys(tally)); i++) {
        uint32_t key = keys ? g_array_index(keys, uint32_t, i) : i;
        TdKeyGroup fresh = {0};
        if (!td_tally_path(tally, key, fresh.labels))
            continue;
        TdVolume size = td_tally_shape(tally).sums & TD_SUM_LATENCY
                            ? td_access_volume(state, tally, key)
                            : td_core_measure(state, tally, &key, 1, NULL);
        if (!size.samples)
            continue;
        uint64_t hash = 0;
        for (TdDimension one = 0; one < TD_N_DIMENSIONS; one++) {
            fresh.labels[one] = by & TD_BIT(one) ? fresh.labels[one] : TD_NONE;
            hash = td_hash_mix(hash, fresh.labels[one]);
        }
        if (td_index_get(&numbers, hash) == TD_NONE) {
            fresh.keys = g_array_new(FALSE, FALSE, sizeof key);
            td_index_set(&numbers, hash, g_array_append_val(groups, fresh)->len - 1);
        }
        TdKeyGroup *group = &g_array_index(groups, TdKeyGroup, td_index_get(&numbers, hash));
        g_array_append_val(group->keys, key);
        group->size.samples += size.samples;
        group->size.weight += size.weight;
    }
    td_index_clear(&numbers);
    g_array_sort_with_data(groups, by_falling_size, state->profile->labels);
    return groups;
}

static TdRow name_as(TdCoreState *state, const TdKeyGroup *group, TdDimension by) {
    TdRow row = {0};
    if (group->labels[by] != TD_NONE)
        td_row_names_fill(state->names, by,
                          td_labels_get(state->profile->labels, group->labels[by]), &row);
    return row;
}

TdDataUse td_describe_use(TdCoreState *state, const TdTally *tally, const TdKeyGroup *group) {
    TdRow function = name_as(state, group, TD_BY_FUNCTION),
          data = name_as(state, group, TD_BY_DATA), thread = name_as(state, group, TD_BY_THREAD);
    const TdLabel *site = td_labels_get(state->profile->labels, group->labels[TD_BY_SITE]);
    return (TdDataUse){
        .data = data.label && td_label_has_address(data.label) ? data.name : NULL,
        .function = function.name,
        .dso = function.dso,
        .function_label = group->labels[TD_BY_FUNCTION],
        .place = site->file || site->offset ? td_row_names_place(state->names, site) : NULL,
        .file = td_row_names_keep(state->names, site->file),
        .line = site->number,
        .thread = thread.name,
        .tid = thread.number,
        .offset_in_variable = -1,
        .samples = group->size.samples,
        .memory = td_tally_shape(tally).sums & TD_SUM_LATENCY
                      ? td_measure_accesses(state, tally, (const uint32_t *)group->keys->data,
                                            group->keys->len)
                      : NULL,
    };
}

GArray *td_core_uses(const TdCore *core, const TdRow *function, size_t limit) {
    TdCoreState *state = core->state;
    GArray *uses = g_array_new(FALSE, FALSE, sizeof(TdDataUse));
    TdTally *tally = td_profile_tally(state->profile, TD_USES_SHAPE);
    const TdMemory *whole = function ? function->memory : core->total.memory;
    if (!tally || !whole)
        return uses;
    if (!state->memory.uses)
        state->memory.uses = td_group_keys(state, tally, NULL, USE);
    for (size_t i = 0; i < state->memory.uses->len && uses->len < limit; i++) {
        const TdKeyGroup *group = &g_array_index(state->memory.uses, TdKeyGroup, i);
        if (function &&
            td_labels_get(state->profile->labels, group->labels[TD_BY_FUNCTION]) != function->label)
            continue;
        TdDataUse use = td_describe_use(state, tally, group);
        use.share = td_memory_share(td_memory_sums(use.memory), &whole->all);
        g_array_append_val(uses, use);
    }
    return uses;
}

/* From each data's label, by its address, to its keys. */
static GHashTable *index_touches(TdCoreState *state, TdTally *tally) {
    GHashTable *index = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GArray) groups = td_group_keys(state, tally, NULL, TD_BIT(TD_BY_DATA));
    for (size_t i = 0; i < groups->len; i++) {
        const TdKeyGroup *group = &g_array_index(groups, TdKeyGroup, i);
        const TdLabel *data = td_labels_get(state->profile->labels, group->labels[TD_BY_DATA]);
        if (td_label_has_address(data))
            g_hash_table_insert(index, (void *)data, g_array_copy(group->keys));
    }
    return index;
}

TdTouches td_core_touches(const TdCore *core, const TdRow *row) {
    TdCoreState *state = core->state;
    TdTally *tally = td_profile_tally(state->profile, TD_TOUCHES_SHAPE);
    if (!tally || !state->shown || state->shown->by != TD_BY_DATA)
        return (TdTouches){0};
    if (!state->memory.touches)
        state->memory.touches = index_touches(state, tally);
    const GArray *keys = g_hash_table_lookup(state->memory.touches, row->label);
    if (!keys)
        return (TdTouches){0};

    g_autoptr(GArray) groups = td_group_keys(state, tally, keys, USE | TD_BIT(TD_BY_THREAD));
    TdTouches touches = {.uses = td_core_allocate(state, groups->len, sizeof *touches.uses)};
    TdIndex threads = {0};
    for (size_t i = 0; i < groups->len; i++) {
        const TdKeyGroup *group = &g_array_index(groups, TdKeyGroup, i);
        if (!group->size.weight)
            break;
        td_index_set(&threads, group->labels[TD_BY_THREAD], 0);
        touches.uses[i] = td_describe_use(state, tally, group);
        touches.uses[i].share = 100 * (double)group->size.weight / (double)MAX(row->weight, 1);
        touches.n_uses++;
    }
    touches.n_threads = threads.count;
    td_index_clear(&threads);
    return touches;
}

bool td_touches_are_first(const TdCore *core) {
    const TdProfile *profile = core->state->profile;
    for (size_t i = 0; i < profile->n_events; i++) {
        const TdEvent *event = &profile->events[i];
        if (core->info->weighs[i] && event->kind == TD_EVENT_SOFTWARE)
            return event->config == PERF_COUNT_SW_PAGE_FAULTS ||
                   event->config == PERF_COUNT_SW_PAGE_FAULTS_MIN;
    }
    return false;
}
