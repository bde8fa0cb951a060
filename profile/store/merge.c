#include "profile/store/merge.h"

#include "base/error.h"
#include "profile/memory/shapes.h"
#include "profile/parallel/balances.h"
#include "profile/source_files.h"
#include "profile/store/merge_parts.h"

#define SEVERAL_PROGRAMS "several programs"

/* A merge drops the sums by task and function beyond this many, so that its memory does not grow
 * with the number of ranks. */
enum {
    MOST_TASK_KEYS = 1 << 15
};

/* Where the parts of a profile go in the one that it is added to. */
typedef struct {
    uint32_t *labels, *events, *series;
    bool into_empty, from_empty;
    TdMemoryParts into_memory, from_memory;
} Maps;

static void maps_deinit(Maps *maps) {
    g_free(maps->labels);
    g_free(maps->events);
    g_free(maps->series);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Maps, maps_deinit)

static uint32_t *map_series(const TdProfile *into, const TdProfile *from, const uint32_t *events) {
    g_autofree uint32_t *series_at = g_new0(uint32_t, into->n_events);
    for (uint32_t i = 0; i < into->n_series; i++)
        series_at[into->series[i].first_event] = i;
    uint32_t *map = g_new(uint32_t, from->n_series);
    for (size_t i = 0; i < from->n_series; i++)
        map[i] = series_at[events[from->series[i].first_event]];
    return map;
}

static const char *merged_program(const TdProfile *a, const TdProfile *b) {
    if (!a->program || !b->program)
        return a->program ? a->program : b->program;
    return g_str_equal(a->program, b->program) ? a->program : SEVERAL_PROGRAMS;
}

static void set_text(char **text, const char *value) {
    char *copy = g_strdup(value); /* which may be the old text */
    g_free(*text);
    *text = copy;
}

static void add_numbers(uint64_t *into, const uint64_t *from, size_t n) {
    for (size_t i = 0; i < n; i++)
        into[i] += from[i];
}

static void merge_filters(TdFilters *into, const TdFilters *from) {
    if (!td_filters_agree(into, from)) {
        td_filters_clear(into);
        into->mixed = true;
    }
    for (TdFilterKind kind = 0; kind < TD_N_FILTERS && !into->mixed; kind++)
        td_text_merge(&into->lists[kind], from->lists[kind]);
}

static void add_summary(TdProfile *into, const TdProfile *from, const Maps *maps) {
    td_machine_merge(&into->machine, &from->machine);
    set_text(&into->program, merged_program(into, from));
    merge_filters(&into->filters, &from->filters);
    add_numbers(into->health, from->health, TD_N_HEALTH);
    for (size_t i = 0; i < from->n_events; i++) {
        TdEventSums *sums = &into->sums[maps->events[i]];
        td_event_merge(&into->events[maps->events[i]], &from->events[i]);
        sums->total += from->sums[i].total;
        sums->time.enabled += from->sums[i].time.enabled;
        sums->time.running += from->sums[i].time.running;
        sums->readings += from->sums[i].readings;
        sums->idle += from->sums[i].idle;
        sums->exact += from->sums[i].exact;
        sums->copies += from->sums[i].copies;
        add_numbers(sums->flawed, from->sums[i].flawed, TD_N_FLAWS);
    }
}

static void add_sources(TdProfile *into, const TdProfile *from, const Maps *maps) {
    for (size_t i = 0; i < from->sources->len; i++) {
        const TdSource *source = &g_array_index(from->sources, TdSource, i);
        TdSource *copy = td_profile_add_source(into, source->name);
        copy->identity = source->identity;
        copy->run = maps->events[source->run];
        copy->samples = source->samples;
        copy->duration = source->duration;
        copy->elapsed = source->elapsed;
        add_numbers(copy->cpu_time, source->cpu_time, TD_N_ACTIVITIES);
        for (size_t event = 0; event < from->n_events; event++) {
            copy->totals[maps->events[event]] += source->totals[event];
            copy->sound[maps->events[event]] += source->sound[event];
            copy->useful[maps->events[event]] += source->useful[event];
            copy->times[maps->events[event]] = source->times[event];
            copy->overlaps[maps->events[event]] = source->overlaps[event];
        }
    }
}

/* Where ranks disagree on why a binary has no names, a wrong build matters most. */
static int gravity(TdBinaryStatus status) {
    return status == TD_BINARY_MISMATCH ? INT_MAX : (int)status;
}

static void add_unnamed(GArray *into, const GArray *from, const Maps *maps) {
    TdIndex places = {0};
    for (uint32_t i = 0; i < into->len; i++)
        td_index_set(&places, g_array_index(into, TdUnnamedBinary, i).label, i);
    for (size_t i = 0; i < from->len; i++) {
        TdUnnamedBinary binary = g_array_index(from, TdUnnamedBinary, i);
        binary.label = maps->labels[binary.label];
        uint32_t at = td_index_get(&places, binary.label);
        if (at == TD_NONE) {
            td_index_set(&places, binary.label, into->len);
            g_array_append_val(into, binary);
        } else if (gravity(binary.status) >
                   gravity(g_array_index(into, TdUnnamedBinary, at).status)) {
            g_array_index(into, TdUnnamedBinary, at) = binary;
        }
    }
    td_index_clear(&places);
}

/* A recording is merged once, so no thread is there already. */
static void add_threads(TdProfile *into, const TdProfile *from, const Maps *maps) {
    for (size_t i = 0; i < from->thread_times->len; i++) {
        TdThreadTimes times = g_array_index(from->thread_times, TdThreadTimes, i);
        times.label = maps->labels[times.label];
        g_array_append_val(into->thread_times, times);
    }
    for (size_t i = 0; i < from->workers->len; i++) {
        TdWorker worker = g_array_index(from->workers, TdWorker, i);
        worker.label = maps->labels[worker.label];
        g_array_append_val(into->workers, worker);
    }
}

/* As with tallies, those stay that both have. */
static void add_balances(TdProfile *into, const TdProfile *from, const Maps *maps) {
    for (TdDimension by = 0; by < TD_N_DIMENSIONS && !maps->from_empty; by++) {
        GArray *theirs = from->balances[by];
        if (!theirs)
            g_clear_pointer(&into->balances[by], g_array_unref);
        else if (maps->into_empty)
            td_open_balances(into, by);
        for (uint32_t label = 0; theirs && into->balances[by] && label < theirs->len; label++)
            td_balance_add(td_balance_at(into->balances[by], maps->labels[label]),
                           td_balance_at(theirs, label));
    }
}

static bool is_empty(const TdProfile *profile) {
    for (size_t i = 0; i < profile->n_events; i++)
        if (profile->sums[i].readings > 0)
            return false;
    return true;
}

/* A tally stays if both have it. A rank that never ran lacks some, and must not take them away. */
static void drop_unshared_tallies(TdProfile *into, const TdProfile *from, const Maps *maps) {
    for (size_t i = into->tallies->len; i-- > 0 && !maps->from_empty;)
        if (!td_profile_tally(from, td_tally_shape(into->tallies->pdata[i])) &&
            !td_would_be_empty(td_tally_shape(into->tallies->pdata[i]), maps->from_memory))
            g_ptr_array_remove_index(into->tallies, i);
}

static void add_tallies(TdProfile *into, const TdProfile *from, const Maps *maps) {
    drop_unshared_tallies(into, from, maps);
    bool slices_agree = td_align_slices(into, from);
    for (size_t i = 0; i < from->tallies->len; i++) {
        const TdTally *tally = from->tallies->pdata[i];
        TdShape shape = td_tally_shape(tally);
        if (!maps->into_empty && !td_profile_tally(into, shape) &&
            !td_would_be_empty(shape, maps->into_memory))
            continue;
        if (!td_shape_has(shape, TD_BY_SLICE))
            td_tally_merge(td_profile_open_tally(into, shape), tally, maps->labels, maps->series);
        else if (slices_agree)
            td_merge_over_time(into, from, tally, maps->labels, maps->series);
    }
    const TdTally *tasks = td_profile_tally(into, TD_TASKS_SHAPE);
    if (tasks && td_tally_n_keys(tasks) > MOST_TASK_KEYS)
        td_profile_drop_tally(into, TD_TASKS_SHAPE);
    td_drop_large_memory_tallies(into);
}

/* `into` has all of from's runs. */
static void add_profile(TdProfile *into, const TdProfile *from) {
    g_auto(Maps) maps = {
        .into_empty = is_empty(into),
        .from_empty = is_empty(from),
        .into_memory = td_memory_parts(into),
        .from_memory = td_memory_parts(from),
    };
    maps.labels = td_labels_merge(into->labels, from);
    maps.events = td_events_map(into, from);
    maps.series = map_series(into, from, maps.events);

    add_summary(into, from, &maps);
    add_sources(into, from, &maps);
    add_unnamed(into->unnamed, from->unnamed, &maps);
    add_threads(into, from, &maps);
    add_balances(into, from, &maps);
    td_source_files_merge(into->source_files, from->source_files);
    add_tallies(into, from, &maps);
}

/* A copy of `profile` with merged labels, and room for all of `events`. */
static TdProfile *widened(const TdProfile *profile, const GArray *events) {
    TdProfile *wide = td_profile_new(&profile->machine, (const TdEvent *)events->data, events->len);
    td_filters_add(&wide->filters, &profile->filters);
    wide->inlined = profile->inlined;
    wide->loop_frames = profile->loop_frames;
    add_profile(wide, profile);
    return wide;
}

/* Whether `profile` is the result of a merge, with just these runs in this order. */
static bool has_room(const TdProfile *profile, const GArray *events) {
    if (profile->sources->len < 2 || profile->n_events != events->len)
        return false;
    for (size_t i = 0; i < events->len; i++)
        if (g_array_index(events, TdEvent, i).name != profile->events[i].name)
            return false;
    return true;
}

/* The events of the merged profile, or NULL if there can be none. */
static GArray *plan(const TdProfile *a, const TdProfile *b, GError **error) {
    if (!td_machines_check(&a->machine, &b->machine, error))
        return NULL;
    g_autoptr(GArray) events = td_events_unite(a, b, error);
    if (!events)
        return NULL;
    bool several_runs = g_array_index(events, TdEvent, events->len - 1).run > 0;
    const char *obstacle = NULL;
    if (a->inlined != b->inlined)
        obstacle = "one profile was saved with --inline and another without";
    else if (a->loop_frames != b->loop_frames)
        obstacle =
            "one profile has loops in its call stacks (--by loop --children) and another has not";
    else if (several_runs && g_strcmp0(merged_program(a, b), SEVERAL_PROGRAMS) == 0)
        obstacle = "the recordings have different events and are of different programs, so one "
                   "program's counts would be divided by another's";
    if (!obstacle)
        return g_steal_pointer(&events);
    g_set_error_literal(error, TD_ERROR, TD_ERROR_UNSUPPORTED, obstacle);
    return NULL;
}

bool td_profile_add(TdProfile **into, const TdProfile *from, GError **error) {
    g_autoptr(GArray) events = plan(*into ? *into : from, from, error);
    if (!events)
        return false;
    if (!*into) {
        *into = widened(from, events);
        return true;
    }
    if (!has_room(*into, events)) {
        g_autoptr(TdProfile) narrow = *into;
        *into = widened(narrow, events);
    }
    add_profile(*into, from);
    return true;
}

bool td_profile_merge(TdProfile **into, TdProfile *from, GError **error) {
    if (!*into) {
        *into = from;
        return true;
    }
    g_autoptr(TdProfile) taken = from;
    return td_profile_add(into, taken, error);
}
