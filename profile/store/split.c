#include "profile/store/split.h"

static bool holds_appended_runs(const TdProfile *profile) {
    const TdSource *sources = (const TdSource *)profile->sources->data;
    for (size_t i = 1; i < profile->sources->len; i++)
        if (sources[i].run != sources->run || !g_str_equal(sources[i].name, sources->name))
            return false;
    return profile->sources->len > 1 && td_profile_is_counting(profile);
}

static TdProfile *profile_of(const TdProfile *whole, const TdSource *source) {
    TdProfile *profile = td_profile_new(&whole->machine, whole->events, whole->n_events);
    profile->program = g_strdup(whole->program);
    td_profile_open_tally(profile, td_rows_shape(TD_BY_FUNCTION));
    TdSource *copy = td_profile_add_source(profile, source->name);
    copy->identity = source->identity;
    copy->duration = source->duration;
    for (size_t event = 0; event < whole->n_events; event++) {
        TdRunningTime time = source->times[event];
        copy->totals[event] = source->totals[event];
        copy->sound[event] = source->sound[event];
        copy->times[event] = time;
        profile->sums[event] = (TdEventSums){
            .total = source->totals[event],
            .time = time,
            .readings = (time.enabled + TD_NOMINAL_INTERVAL - 1) / TD_NOMINAL_INTERVAL,
        };
    }
    return profile;
}

GPtrArray *td_split_appended_runs(const TdProfile *profile) {
    if (!holds_appended_runs(profile))
        return NULL;
    GPtrArray *runs = g_ptr_array_new_with_free_func((GDestroyNotify)td_profile_free);
    for (size_t i = 0; i < profile->sources->len; i++)
        g_ptr_array_add(runs, profile_of(profile, &g_array_index(profile->sources, TdSource, i)));
    return runs;
}
