#include "profile/profile.h"

#include "profile/memory/shapes.h"
#include "profile/source_files.h"

static void source_clear(void *data) {
    TdSource *source = data;
    g_free(source->name);
    g_free(source->totals);
    g_free(source->sound);
    g_free(source->useful);
    g_free(source->times);
    g_free(source->overlaps);
}

static bool read_together(const TdEvent *a, const TdEvent *b) {
    return a->method == TD_METHOD_LEADER && b->method == TD_METHOD_LEADER && a->group == b->group;
}

static void derive_series(TdProfile *profile) {
    profile->series = g_new0(TdSeries, profile->n_events);
    for (uint32_t i = 0; i < profile->n_events; i++) {
        const TdEvent *event = &profile->events[i];
        if (i == 0 || !read_together(event - 1, event))
            profile->series[profile->n_series++] =
                (TdSeries){i, 0, event->method,
                           event->method == TD_METHOD_EVENTS && td_event_is_hardware(event) &&
                               !td_event_samples_memory(event),
                           td_event_samples_memory(event) && td_samples_more_than_memory(profile)};
        profile->series[profile->n_series - 1].n_events++;
    }
}

TdProfile *td_profile_new(const TdMachine *machine, const TdEvent *events, size_t n_events) {
    TdProfile *profile = g_new0(TdProfile, 1);
    profile->machine = td_machine_copy(machine);
    profile->n_events = n_events;
    profile->events = g_new(TdEvent, n_events);
    for (size_t i = 0; i < n_events; i++)
        profile->events[i] = td_event_copy(&events[i]);
    profile->sums = g_new0(TdEventSums, n_events);
    derive_series(profile);
    profile->labels = td_labels_new();
    profile->tallies = g_ptr_array_new_with_free_func((GDestroyNotify)td_tally_free);
    profile->slicing.finest = TD_FINEST_SAMPLED_SLICE;
    profile->unnamed = g_array_new(FALSE, TRUE, sizeof(TdUnnamedBinary));
    profile->thread_times = g_array_new(FALSE, TRUE, sizeof(TdThreadTimes));
    profile->workers = g_array_new(FALSE, TRUE, sizeof(TdWorker));
    profile->source_files = td_source_files_new();
    profile->sources = g_array_new(FALSE, TRUE, sizeof(TdSource));
    g_array_set_clear_func(profile->sources, source_clear);
    return profile;
}

void td_profile_free(TdProfile *profile) {
    td_machine_clear(&profile->machine);
    g_free(profile->program);
    td_filters_clear(&profile->filters);
    for (size_t i = 0; i < profile->n_events; i++)
        td_event_clear(&profile->events[i]);
    g_free(profile->events);
    g_free(profile->sums);
    g_free(profile->series);
    td_labels_free(profile->labels);
    g_ptr_array_unref(profile->tallies);
    g_array_unref(profile->unnamed);
    g_array_unref(profile->thread_times);
    g_array_unref(profile->workers);
    for (TdDimension by = 0; by < TD_N_DIMENSIONS; by++)
        g_clear_pointer(&profile->balances[by], g_array_unref);
    g_tree_unref(profile->source_files);
    g_array_unref(profile->sources);
    g_free(profile);
}

TdTally *td_profile_tally(const TdProfile *profile, TdShape shape) {
    for (size_t i = 0; i < profile->tallies->len; i++)
        if (td_same_dimensions(td_tally_shape(profile->tallies->pdata[i]), shape))
            return profile->tallies->pdata[i];
    return NULL;
}

TdTally *td_profile_rows(const TdProfile *profile, TdDimension by) {
    return td_profile_tally(profile, td_rows_shape(by));
}

TdTally *td_profile_stacks(const TdProfile *profile) {
    return td_profile_rows(profile, TD_BY_STACK);
}

TdTally *td_profile_open_tally(TdProfile *profile, TdShape shape) {
    if (!td_profile_tally(profile, shape))
        g_ptr_array_add(profile->tallies, td_tally_new(shape, profile->series, profile->n_series));
    return td_profile_tally(profile, shape);
}

void td_profile_drop_tally(TdProfile *profile, TdShape shape) {
    g_ptr_array_remove(profile->tallies, td_profile_tally(profile, shape));
}

void td_profile_drop_dimension(TdProfile *profile, TdDimension by) {
    for (size_t i = profile->tallies->len; i-- > 0;)
        if (td_shape_has(td_tally_shape(profile->tallies->pdata[i]), by))
            g_ptr_array_remove_index(profile->tallies, i);
}

bool td_profile_has(const TdProfile *profile, TdDimension by) {
    for (size_t i = 0; i < profile->tallies->len; i++)
        if (td_shape_has(td_tally_shape(profile->tallies->pdata[i]), by))
            return true;
    return false;
}

void td_profile_relabel_tally(TdProfile *profile, TdShape shape, TdDimension by,
                              const uint32_t *label_map) {
    guint index = 0;
    if (g_ptr_array_find(profile->tallies, td_profile_tally(profile, shape), &index))
        td_tally_relabel((TdTally **)&profile->tallies->pdata[index], by, label_map);
}

void td_profile_relabel(TdProfile *profile, TdDimension by, const uint32_t *label_map) {
    for (size_t i = 0; i < profile->tallies->len; i++)
        if (td_shape_has(td_tally_shape(profile->tallies->pdata[i]), by))
            td_tally_relabel((TdTally **)&profile->tallies->pdata[i], by, label_map);
}

bool td_profile_is_counting(const TdProfile *profile) {
    return profile->n_events > 0 && profile->events[0].method == TD_METHOD_COUNTING;
}

uint64_t td_profile_idle_samples(const TdProfile *profile) {
    for (TdFilterKind kind = 0; kind < TD_N_FILTERS; kind++)
        if (profile->filters.lists[kind] && kind != TD_FILTER_CPUS && kind != TD_FILTER_TIME)
            return 0;
    return profile->health[TD_HEALTH_IDLE];
}

TdSource *td_profile_add_source(TdProfile *profile, const char *name) {
    TdSource source = {
        .name = g_strdup(name),
        .totals = g_new0(uint64_t, profile->n_events),
        .sound = g_new0(uint64_t, profile->n_events),
        .useful = g_new0(uint64_t, profile->n_events),
        .times = g_new0(TdRunningTime, profile->n_events),
        .overlaps = g_new0(uint64_t, profile->n_events),
    };
    g_array_append_val(profile->sources, source);
    return &g_array_index(profile->sources, TdSource, profile->sources->len - 1);
}
