#include "profile/narrow.h"

#include "base/error.h"
#include "profile/key_paths.h"
#include "profile/load/filter.h"
#include "profile/memory/shapes.h"
#include "profile/parallel/balances.h"
#include "profile/tally/sums.h"

#include <string.h>

/* For each key, whether it and those above it pass the filter. */
static bool *find_kept(const TdProfile *profile, const TdTally *source, const TdFilter *filter) {
    bool *kept = g_new0(bool, td_tally_n_keys(source));
    kept[TD_TALLY_ROOT] = true;
    for (uint32_t key = 1; key < td_tally_n_keys(source); key++)
        kept[key] =
            kept[td_tally_parent(source, key)] &&
            td_filter_keeps_label(filter, td_tally_dimension(source, key),
                                  td_labels_get(profile->labels, td_tally_label(source, key)));
    return kept;
}

/* A key's sums over pairs of samples hold only if all below it is kept too. */
static bool *find_wholly_kept(const TdTally *source, const bool *kept) {
    bool *whole = g_memdup2(kept, td_tally_n_keys(source) * sizeof *kept);
    for (uint32_t key = td_tally_n_keys(source) - 1; key > 0; key--)
        whole[td_tally_parent(source, key)] &= whole[key];
    return whole;
}

static bool is_waiting(const TdProfile *profile, const uint32_t labels[TD_N_DIMENSIONS]) {
    return labels[TD_BY_ACTIVITY] != TD_NONE &&
           td_label_activity(td_labels_get(profile->labels, labels[TD_BY_ACTIVITY])) != TD_USEFUL;
}

/* Adds the source's `taken` keys to the profile's tally of a shape with fewer dimensions. A source
 * without activities is all useful work. */
static void project(TdProfile *profile, TdShape shape, const TdTally *source, const bool *taken) {
    TdTally *tally = td_profile_open_tally(profile, shape);
    bool has_inner_sums = td_tally_shape(source).sums & TD_SUM_ESTIMATES;
    bool derives_dso =
        td_shape_has(shape, TD_BY_DSO) && !td_shape_has(td_tally_shape(source), TD_BY_DSO);
    bool derives_activity = td_shape_has(shape, TD_BY_ACTIVITY) &&
                            !td_shape_has(td_tally_shape(source), TD_BY_ACTIVITY);
    for (uint32_t key = 0; key < td_tally_n_keys(source); key++) {
        uint32_t labels[TD_N_DIMENSIONS];
        if (!taken[key] || !(td_tally_path(source, key, labels) || has_inner_sums) ||
            (shape.sums & TD_SUM_WAITS_ONLY && !is_waiting(profile, labels)))
            continue;
        if (derives_activity)
            labels[TD_BY_ACTIVITY] =
                td_labels_intern(profile->labels, &(TdLabel){.kind = td_activity_name(TD_USEFUL)});
        if (derives_dso) {
            TdLabel dso =
                td_label_as(TD_BY_DSO, td_labels_get(profile->labels, labels[TD_BY_FUNCTION]));
            labels[TD_BY_DSO] = td_labels_intern(profile->labels, &dso);
        }
        td_tally_merge_key(tally, td_tally_follow(tally, labels), source, key, NULL);
    }
}

static void add_to_source(TdSource *source, const TdTally *tasks, uint32_t key, bool useful) {
    const TdCellLayout *layout = td_tally_layout(tasks);
    const uint64_t *cells[TD_N_BLOCKS + 1];
    for (uint64_t blocks = td_tally_own_cells(tasks, key, cells); blocks; blocks &= blocks - 1) {
        int block = __builtin_ctzll(blocks);
        for (size_t s = 0; s < layout->n_series; s++) {
            const uint64_t *ending = cells[block] + layout->offsets[s];
            source->samples += ending[0];
            for (size_t i = 0, e = layout->series[s].first_event; i < layout->series[s].n_events;
                 i++) {
                source->totals[e + i] += ending[1 + i];
                uint64_t sound = block == TD_UNSOUND_BLOCK ? 0 : ending[1 + i];
                source->sound[e + i] += sound;
                source->useful[e + i] += useful ? sound : 0;
            }
        }
    }
}

/* A process's label says which recording it is from. */
static void recount_sources(TdProfile *profile, const TdTally *tasks, const bool *kept) {
    TdIndex by_identity = {0};
    for (uint32_t i = 0; i < profile->sources->len; i++) {
        TdSource *source = &g_array_index(profile->sources, TdSource, i);
        td_index_set(&by_identity, source->identity, i);
        source->samples = 0;
        memset(source->totals, 0, profile->n_events * sizeof *source->totals);
        memset(source->sound, 0, profile->n_events * sizeof *source->sound);
        memset(source->useful, 0, profile->n_events * sizeof *source->useful);
    }
    for (uint32_t key = 1; key < td_tally_n_keys(tasks); key++) {
        uint32_t labels[TD_N_DIMENSIONS];
        td_tally_path(tasks, key, labels);
        uint32_t source = td_index_get(
            &by_identity, td_labels_get(profile->labels, labels[TD_BY_PROCESS])->origin);
        if (kept[key] && source != TD_NONE)
            add_to_source(&g_array_index(profile->sources, TdSource, source), tasks, key,
                          !is_waiting(profile, labels));
    }
    td_index_clear(&by_identity);
}

/* Tallies do not say why a window was unsound, so the causes keep their proportions. */
static void recount_event(TdProfile *profile, size_t event) {
    TdEventSums *sums = &profile->sums[event];
    uint64_t unsound = 0, unsound_before = 0;
    sums->total = 0;
    for (size_t i = 0; i < profile->sources->len; i++) {
        const TdSource *source = &g_array_index(profile->sources, TdSource, i);
        sums->total += source->totals[event];
        unsound += source->totals[event] - source->sound[event];
    }
    for (TdFlaw flaw = 0; flaw < TD_N_FLAWS; flaw++)
        unsound_before += sums->flawed[flaw];
    for (TdFlaw flaw = 0; flaw < TD_N_FLAWS && unsound_before; flaw++)
        sums->flawed[flaw] = (__uint128_t)sums->flawed[flaw] * unsound / unsound_before;
}

static void drop_other_threads_times(TdProfile *profile, const TdTally *tasks, const bool *kept) {
    g_autofree bool *threads = g_new0(bool, td_labels_count(profile->labels) + 1);
    for (uint32_t key = 1; key < td_tally_n_keys(tasks); key++)
        if (kept[key] && td_tally_dimension(tasks, key) == TD_BY_COMMAND)
            threads[td_tally_label(tasks, td_tally_parent(tasks, key))] = true;
    for (size_t i = profile->thread_times->len; i-- > 0;)
        if (!threads[g_array_index(profile->thread_times, TdThreadTimes, i).label])
            g_array_remove_index_fast(profile->thread_times, i);
}

static bool follows_from_tasks(TdShape shape) {
    return shape.n_dimensions == (shape.sums & TD_SUM_WAITS_ONLY ? 2 : 1) &&
           td_shape_has(TD_TASKS_SHAPE, shape.dimensions[shape.n_dimensions - 1]);
}

static bool keeps_waiting(const TdProfile *profile, const TdTally *tasks, const bool *kept) {
    for (uint32_t key = 1; key < td_tally_n_keys(tasks); key++) {
        uint32_t labels[TD_N_DIMENSIONS];
        if (kept[key] && td_tally_path(tasks, key, labels) && is_waiting(profile, labels))
            return true;
    }
    return false;
}

static bool follows_from_memory(TdShape shape, TdShape source, bool all_useful) {
    for (uint32_t level = 0; level < shape.n_dimensions; level++) {
        TdDimension by = shape.dimensions[level];
        if (by != TD_BY_DSO && !(by == TD_BY_ACTIVITY && all_useful) && !td_shape_has(source, by))
            return false;
    }
    return td_shape_has(shape, TD_BY_ACCESS) == td_shape_has(source, TD_BY_ACCESS) &&
           td_shape_has(shape, TD_BY_BYTE) == td_shape_has(source, TD_BY_BYTE) &&
           (td_shape_has(shape, TD_BY_ACCESS) || td_shape_has(shape, TD_BY_DATA));
}

/* The tally with all that a filter can ask, from which one of memory follows; NULL if none. */
static const TdTally *memory_source(const TdProfile *profile, TdShape shape, bool all_useful) {
    const TdShape sources[] = {TD_TOUCHES_SHAPE, TD_TASK_ACCESSES_SHAPE, TD_CONTENTION_SHAPE,
                               TD_WAITING_TOUCHES_SHAPE, TD_ACTIVITY_ACCESSES_SHAPE};
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
        if (follows_from_memory(shape, sources[i], all_useful))
            return td_profile_tally(profile, sources[i]);
    return NULL;
}

static void project_memory(TdProfile *profile, const TdProfile *unfiltered, const TdFilter *filter,
                           bool all_useful) {
    for (size_t i = 0; i < unfiltered->tallies->len; i++) {
        TdShape shape = td_tally_shape(unfiltered->tallies->pdata[i]);
        const TdTally *source = memory_source(unfiltered, shape, all_useful);
        if (source) {
            g_autofree bool *kept = find_kept(profile, source, filter);
            project(profile, shape, source, kept);
        }
    }
}

/* Whether the rows asked for need the activities of memory samples, and no tally has them by task.
 */
static bool lacks_memory_by_activity(const TdProfile *profile, const TdProfileParts *parts) {
    TdMemoryParts has = td_memory_parts(profile);
    return (has.addresses && td_parts_have(parts, td_rows_shape(TD_BY_DATA)) &&
            !td_profile_tally(profile, TD_WAITING_TOUCHES_SHAPE)) ||
           (has.accesses && td_parts_have(parts, td_rows_shape(TD_BY_ACTIVITY)) &&
            !td_profile_tally(profile, TD_ACTIVITY_ACCESSES_SHAPE));
}

/* A large merge drops them. */
static bool keeps_memory_by_task(const TdProfile *profile) {
    TdMemoryParts parts = td_memory_parts(profile);
    return (!parts.accesses || td_profile_tally(profile, TD_TASK_ACCESSES_SHAPE)) &&
           (!parts.addresses || td_profile_tally(profile, TD_TOUCHES_SHAPE));
}

static bool can_apply(TdFilterKind kind, const TdFilters *saved, const TdFilters *asked) {
    bool of_code = kind == TD_FILTER_DSOS || kind == TD_FILTER_SYMBOLS;
    return kind != TD_FILTER_CPUS && kind != TD_FILTER_TIME && !saved->lists[kind] &&
           !saved->mixed && !(of_code && (saved->any_frame || asked->any_frame));
}

static bool refuse(const TdProfile *profile, const TdFilters *filters, const char *limit,
                   GError **error) {
    g_auto(TdFilters) plain = {0};
    td_filters_add(&plain, filters);
    g_autofree char *asked = td_filters_describe(&plain);
    g_autofree char *saved = td_filters_describe(&profile->filters);
    return td_fail(error, TD_ERROR_UNSUPPORTED,
                   "a saved profile keeps sums and not samples, so %s cannot choose among them%s; "
                   "give the option when you save it from the recording%s%s",
                   asked, limit, saved ? ". This one was saved with " : "", saved ? saved : "");
}

static bool check_tallies(const TdProfile *profile, const TdFilters *filters,
                          const TdProfileParts *parts, GError **error) {
    for (size_t i = 0; i < profile->tallies->len; i++) {
        TdShape shape = td_tally_shape(profile->tallies->pdata[i]);
        bool needed = td_parts_have(parts, shape) ||
                      (td_shape_has(shape, TD_BY_STACK) && parts->stacks == TD_STACKS_SHOWN);
        if (needed && !follows_from_tasks(shape) && !td_shape_has(shape, TD_BY_DATA) &&
            !td_same_dimensions(shape, TD_SPOTS_SHAPE))
            return refuse(profile, filters,
                          " except for a table by function, dso, process, thread or data", error);
    }
    return true;
}

bool td_profile_narrow(TdProfile *profile, const TdFilters *filters, const TdProfileParts *parts,
                       GError **error) {
    g_autoptr(TdFilter) filter = td_filter_new(filters, error);
    if (!filter)
        return false;
    const TdTally *tasks = td_profile_tally(profile, TD_TASKS_SHAPE);
    TdFilters fresh = {0};
    for (TdFilterKind kind = 0; kind < TD_N_FILTERS; kind++) {
        if (!filters->lists[kind] || td_filters_agree_on(kind, filters, &profile->filters))
            continue;
        if (!tasks || !keeps_memory_by_task(profile) ||
            !can_apply(kind, &profile->filters, filters))
            return refuse(profile, filters, "", error);
        fresh.lists[kind] = filters->lists[kind];
    }
    if (!td_filters_any(&fresh))
        return true;
    if (!check_tallies(profile, filters, parts, error))
        return false;

    g_autoptr(TdFilter) narrower = td_filter_new(&fresh, NULL);
    g_autofree bool *kept = find_kept(profile, tasks, narrower);
    bool all_useful = !keeps_waiting(profile, tasks, kept);
    if (!all_useful && lacks_memory_by_activity(profile, parts))
        return refuse(profile, filters, " and still tell which memory accesses were waiting",
                      error);
    g_autofree bool *whole = find_wholly_kept(tasks, kept);
    recount_sources(profile, tasks, kept);
    for (size_t event = 0; event < profile->n_events; event++)
        recount_event(profile, event);
    drop_other_threads_times(profile, tasks, kept);
    const TdProfile before = *profile;
    g_autoptr(GPtrArray) unfiltered = profile->tallies;
    profile->tallies = g_ptr_array_new_with_free_func((GDestroyNotify)td_tally_free);
    for (size_t i = 0; i < unfiltered->len; i++)
        if (follows_from_tasks(td_tally_shape(unfiltered->pdata[i])))
            project(profile, td_tally_shape(unfiltered->pdata[i]), tasks, whole);
    td_profile_drop_workers(profile);
    project_memory(profile, &before, narrower, all_useful);
    td_filters_add(&profile->filters, &fresh);
    return true;
}
