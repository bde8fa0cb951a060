#include "profile/load/coverage.h"

#include "profile/load/throttling.h"

/* A task's event is opened on every CPU. Each copy is enabled whenever the task runs anywhere, and
 * runs only while the task is on its CPU: so the longest enabled time meets the summed running
 * time. What ran after a copy's last sample is unseen, and is allowed for. */
static void sum_running_time(const TdTracks *tracks, TdProfile *profile) {
    TdIndex longest = {0};
    for (uint32_t i = 0; i < tracks->all->len; i++) {
        const TdCounterTrack *track = td_track_at(tracks, i);
        TdEventSums *sums = &profile->sums[profile->series[track->series].first_event];
        uint64_t key = td_pair_key(track->series,
                                   profile->machine.system_wide ? i : (uint32_t)track->first_tid);
        uint32_t before = td_index_get(&longest, key);
        uint64_t counted = before == TD_NONE ? 0 : td_track_at(tracks, before)->enabled;
        if (track->enabled > counted) {
            sums->time.enabled += track->enabled - counted;
            td_index_set(&longest, key, i);
        }
        sums->time.running += track->running + track->running / track->n_windows;
    }
    td_index_clear(&longest);
}

static void share_running_time(TdProfile *profile) {
    for (size_t series = 0; series < profile->n_series; series++) {
        TdEventSums *sums = &profile->sums[profile->series[series].first_event];
        for (uint32_t i = 0; i < profile->series[series].n_events; i++) {
            sums[i].time.enabled = sums->time.enabled;
            sums[i].time.running = MIN(sums->time.running, sums->time.enabled);
        }
    }
    for (size_t event = 0; event < profile->n_events; event++)
        g_array_index(profile->sources, TdSource, 0).times[event] = profile->sums[event].time;
}

typedef struct {
    uint64_t paused, active;
} Pauses;

static double paused_part(Pauses pauses) {
    return pauses.active ? (double)pauses.paused / (double)pauses.active : 0;
}

/* One event that samples itself and is paused spoils every ratio that it enters, however well the
 * others ran. The pauses of groups only take time away, and add up, since groups may take turns. */
static void sum_pauses(const TdTracks *tracks, TdProfile *profile) {
    g_autofree Pauses *sums = g_new0(Pauses, profile->n_series);
    for (uint32_t i = 0; i < tracks->all->len; i++) {
        const TdCounterTrack *track = td_track_at(tracks, i);
        sums[track->series].paused += track->paused;
        sums[track->series].active += MAX(track->active, track->paused);
    }
    bool keep_ratios = td_pauses_keep_ratios(profile);
    uint64_t *health = profile->health;
    Pauses worst = {0};
    for (size_t series = 0; series < profile->n_series; series++) {
        Pauses own = sums[series];
        if (profile->series[series].aside)
            continue;
        health[TD_HEALTH_SPANNED] = MAX(health[TD_HEALTH_SPANNED], own.active);
        if (keep_ratios || profile->series[series].method != TD_METHOD_EVENTS)
            health[TD_HEALTH_SKIPPED] += own.paused;
        else if (worst.active == 0 || paused_part(own) > paused_part(worst))
            worst = own;
    }
    health[TD_HEALTH_PAUSED] = worst.paused;
    health[TD_HEALTH_ACTIVE] = worst.active;
}

/* Counters that follow tasks have a copy for each task and CPU. A rare event has no sample in most
 * of its copies, so the event that shows the most speaks for all. */
static void count_copies(const TdTracks *tracks, uint64_t unsampled_tasks, TdProfile *profile) {
    bool per_task = !profile->machine.system_wide;
    g_autofree uint64_t *seen = g_new0(uint64_t, profile->n_series);
    uint64_t most = 0;
    for (uint32_t i = 0; i < tracks->all->len; i++) {
        const TdCounterTrack *track = td_track_at(tracks, i);
        seen[track->series] += per_task ? track->n_tasks : 1;
        if (!profile->series[track->series].aside)
            most = MAX(most, seen[track->series]);
    }
    for (size_t event = 0; event < profile->n_events; event++)
        profile->sums[event].copies =
            most + (per_task && profile->events[event].inherit ? unsampled_tasks : 0);
}

void td_measure_coverage(const TdTracks *tracks, uint64_t unsampled_tasks, TdProfile *profile) {
    count_copies(tracks, unsampled_tasks, profile);
    sum_running_time(tracks, profile);
    share_running_time(profile);
    sum_pauses(tracks, profile);
}
