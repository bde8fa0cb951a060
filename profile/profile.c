#include "profile/profile.h"

const char *const td_by_names[] = {
    "function", "dso", "process", "thread", "cpu", "file", "line", "total", NULL,
};

TdLabel td_label_as(TdBy by, const TdLabel *label) {
    switch (by) {
    case TD_BY_FUNCTION:
        return (TdLabel){.symbol = label->symbol, .unit = label->unit, .dso = label->dso};
    case TD_BY_DSO:
        return (TdLabel){.dso = label->dso};
    case TD_BY_FILE:
        return (TdLabel){.dso = label->dso, .file = label->file};
    default:
        return *label;
    }
}

static void source_clear(void *data) {
    TdSource *source = data;
    g_free(source->name);
    g_free(source->totals);
    g_free(source->sound);
    g_free(source->times);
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
                           event->method == TD_METHOD_EVENTS && td_event_is_hardware(event)};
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
    profile->unnamed = g_array_new(FALSE, TRUE, sizeof(TdUnnamedBinary));
    profile->thread_times = g_array_new(FALSE, TRUE, sizeof(TdThreadTimes));
    profile->sources = g_array_new(FALSE, TRUE, sizeof(TdSource));
    g_array_set_clear_func(profile->sources, source_clear);
    return profile;
}

void td_profile_free(TdProfile *profile) {
    td_machine_clear(&profile->machine);
    g_free(profile->program);
    g_free(profile->filters);
    for (size_t i = 0; i < profile->n_events; i++)
        td_event_clear(&profile->events[i]);
    g_free(profile->events);
    g_free(profile->sums);
    g_free(profile->series);
    td_labels_free(profile->labels);
    for (int by = 0; by < TD_N_BY; by++)
        g_clear_pointer(&profile->rows[by], td_tally_free);
    g_clear_pointer(&profile->stacks, td_tally_free);
    g_clear_pointer(&profile->timeline, td_timeline_free);
    g_array_unref(profile->unnamed);
    g_array_unref(profile->thread_times);
    g_array_unref(profile->sources);
    g_free(profile);
}

TdTally *td_profile_rows(const TdProfile *profile, TdBy by) {
    return profile->rows[by];
}

TdTally *td_profile_stacks(const TdProfile *profile) {
    return profile->stacks;
}

bool td_profile_is_counting(const TdProfile *profile) {
    return profile->n_events > 0 && profile->events[0].method == TD_METHOD_COUNTING;
}

bool td_profile_needs_stacks(const TdProfile *profile, TdStackUse use) {
    size_t n_hardware = 0;
    bool has_group = false;
    for (size_t i = 0; i < profile->n_events; i++) {
        const TdEvent *event = &profile->events[i];
        has_group |= event->method == TD_METHOD_LEADER;
        n_hardware += event->method != TD_METHOD_COUNTING && td_event_is_hardware(event);
    }
    /* Skid blends ratios as windows do, and it takes two events to make one. */
    bool blends = has_group || n_hardware > 1;
    return use == TD_STACKS_SHOWN || (blends && use == TD_STACKS_FOR_CALLERS) ||
           (blends && n_hardware > 0 && use == TD_STACKS_FOR_VERDICTS);
}

TdSource *td_profile_add_source(TdProfile *profile, const char *name) {
    TdSource source = {
        .name = g_strdup(name),
        .totals = g_new0(uint64_t, profile->n_events),
        .sound = g_new0(uint64_t, profile->n_events),
        .times = g_new0(TdRunningTime, profile->n_events),
    };
    g_array_append_val(profile->sources, source);
    return &g_array_index(profile->sources, TdSource, profile->sources->len - 1);
}
