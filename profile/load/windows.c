#include "profile/load/windows.h"

#include "profile/load/coverage.h"
#include "profile/load/throttling.h"
#include "profile/parallel/sleeps.h"

#include <string.h>

enum {
    /* The interrupt that logs THROTTLE still writes its own sample, within this many ns. */
    SAME_INTERRUPT = 50000,
    /* The kernel lifts a throttle at the next tick, so a longer gap is time spent off the CPU. */
    LONGEST_TICK = 10000000,
    IDLE_TASK = 0,
};

struct TdWindows {
    const TdProfile *profile;
    size_t message_size; /* without the counts */
    uint32_t *series_of_event;
    bool *counts_switches;    /* for each event */
    uint32_t *switch_members; /* for each series: the member that counts switches, or TD_NONE */
    TdTracks tracks;
    TdIndex cpu_switches;       /* how many each CPU has seen, less one */
    uint32_t losses;            /* records of loss so far */
    uint32_t last_unnamed_loss; /* the number of the last that named no descriptor */
    uint32_t stray_throttles;   /* those that named no track */
    bool follows_cpus;
    bool pauses_keep_ratios;
    uint64_t lost_records, lost_samples, throttles;
};

TdWindows *td_windows_new(const TdProfile *profile, size_t spare) {
    TdWindows *windows = g_new0(TdWindows, 1);
    windows->profile = profile;
    windows->message_size = sizeof(TdWindowMessage) + spare;
    windows->follows_cpus = profile->machine.system_wide;
    windows->pauses_keep_ratios = td_pauses_keep_ratios(profile);
    windows->series_of_event = g_new(uint32_t, profile->n_events);
    windows->counts_switches = g_new(bool, profile->n_events);
    windows->switch_members = g_new(uint32_t, profile->n_series);
    for (uint32_t series = 0; series < profile->n_series; series++) {
        windows->switch_members[series] = TD_NONE;
        for (uint32_t i = 0; i < profile->series[series].n_events; i++) {
            uint32_t event = profile->series[series].first_event + i;
            windows->series_of_event[event] = series;
            windows->counts_switches[event] = td_counts_switches(&profile->events[event]);
            if (windows->counts_switches[event])
                windows->switch_members[series] = i;
        }
    }
    td_tracks_init(&windows->tracks, profile);
    return windows;
}

void td_windows_free(TdWindows *windows) {
    g_free(windows->series_of_event);
    g_free(windows->counts_switches);
    g_free(windows->switch_members);
    td_tracks_deinit(&windows->tracks);
    td_index_clear(&windows->cpu_switches);
    g_free(windows);
}

/* A total that went backwards counts as nothing, and becomes the new baseline. */
static void subtract(TdWindows *windows, TdCounterTrack *track, const TdSample *sample,
                     uint64_t *counts) {
    const TdSeries series = windows->profile->series[track->series];
    uint64_t *baseline = &g_array_index(windows->tracks.baselines, uint64_t, track->baseline);
    for (const TdReading *reading = sample->readings, *end = reading + sample->n_readings;
         reading < end; reading++) {
        uint32_t member = reading->event - series.first_event;
        if (G_UNLIKELY(member >= series.n_events))
            continue;
        uint64_t value = reading->value;
        if (G_LIKELY(value >= baseline[member]))
            counts[member] = value - baseline[member];
        else
            track->pending = TD_FLAW_RESET;
        baseline[member] = value;
    }
    if (sample->lost > track->lost && track->n_windows > 0)
        track->pending = TD_FLAW_LOSS;
    track->lost = sample->lost;
}

bool td_windows_is_remainder(const TdWindows *windows, const TdSample *sample) {
    const TdEvent *events = windows->profile->events;
    if (!sample->n_readings || !windows->counts_switches[sample->event])
        return false;
    for (uint32_t i = 0; i < sample->n_readings; i++)
        if (events[sample->readings[i].event].period && sample->readings[i].event != sample->event)
            return true;
    return false;
}

static uint32_t switches_on(const TdWindows *windows, int32_t cpu) {
    return td_index_get(&windows->cpu_switches, (uint32_t)cpu) + 1;
}

/* Counters that follow a CPU run on through other tasks and idle time. A window that a switch
 * closes is one task's, but its address is the scheduler's. */
static bool spans_tasks(TdWindows *windows, TdCounterTrack *track, const TdRecord *record,
                        const uint64_t *counts) {
    bool other_task = track->tid != record->tid;
    bool began_at_switch = track->closed_by_switch;
    track->closed_by_switch = windows->counts_switches[record->sample.event];
    /* A task that is exiting shows as -1 on its own counters too. */
    windows->follows_cpus |= other_task && record->tid != -1 && track->tid != -1;
    bool mixed = (other_task && !began_at_switch) || track->closed_by_switch;
    if (!windows->follows_cpus)
        return mixed;

    uint32_t switches_before = track->cpu_switches;
    uint32_t member = windows->switch_members[track->series];
    track->cpu_switches = switches_on(windows, record->cpu);
    return mixed || record->tid == IDLE_TASK || (member != TD_NONE && counts[member]) ||
           (track->cpu_switches != switches_before && !began_at_switch);
}

/* Whether the track is throttled, and a sample at `time` comes after the pause. */
static bool ends_pause(const TdCounterTrack *track, uint64_t time) {
    if (track->throttled_at == TD_NO_TIME)
        return false;
    uint64_t window = track->throttled_at - MIN(track->time, track->throttled_at);
    return time - MIN(time, track->throttled_at) >= MIN(window, SAME_INTERRUPT);
}

static uint64_t time_since(uint64_t then, uint64_t now) {
    return now != TD_NO_TIME && now > then ? MIN(now - then, LONGEST_TICK) : 0;
}

static void end_pause(TdCounterTrack *track, uint64_t time) {
    track->paused += time_since(track->throttled_at, time);
    track->throttled_at = TD_NO_TIME;
}

static bool spans_throttle(const TdWindows *windows, TdCounterTrack *track, uint64_t time) {
    bool stray = track->stray_throttles != windows->stray_throttles && track->n_windows > 0;
    track->stray_throttles = windows->stray_throttles;
    if (!ends_pause(track, time))
        return stray;
    end_pause(track, time);
    return !windows->pauses_keep_ratios;
}

/* A record of loss need not name its victim, but the victim's window is longer than its period. */
static bool spans_loss(const TdWindows *windows, TdCounterTrack *track, const TdSample *sample,
                       const uint64_t *counts) {
    if (track->losses == windows->losses)
        return false;
    bool unnamed = track->losses < windows->last_unnamed_loss;
    track->losses = windows->losses;
    const TdSeries *series = &windows->profile->series[track->series];
    uint32_t member = sample->event - series->first_event;
    return unnamed || member >= series->n_events || counts[member] / 3 > sample->period / 2;
}

static TdFlaw judge(TdWindows *windows, TdCounterTrack *track, const TdRecord *record,
                    const uint64_t *counts) {
    TdFlaw flaw = track->pending;
    track->pending = TD_SOUND;
    if (spans_tasks(windows, track, record, counts))
        flaw = MIN(flaw, TD_FLAW_SWITCH);
    if (spans_loss(windows, track, &record->sample, counts))
        flaw = MIN(flaw, TD_FLAW_LOSS);
    if (spans_throttle(windows, track, record->time))
        flaw = MIN(flaw, TD_FLAW_THROTTLE);
    return flaw;
}

static void resume(const TdWindows *windows, TdCounterTrack *track, uint64_t time) {
    end_pause(track, time);
    if (!windows->pauses_keep_ratios)
        track->pending = TD_FLAW_THROTTLE;
}

TdWindowMessage *td_windows_close(TdWindows *windows, const TdRecord *record, TdQueue *queue) {
    const TdSample *sample = &record->sample;
    uint32_t series =
        windows->series_of_event[sample->n_readings ? sample->readings[0].event : sample->event];
    uint32_t n_events = windows->profile->series[series].n_events;
    TdWindowMessage *window =
        td_queue_add(queue, TD_MESSAGE_WINDOW, windows->message_size + n_events * sizeof(uint64_t));
    window->series = series;
    window->track = td_tracks_find(&windows->tracks, record, series);

    TdCounterTrack *track = td_track_at(&windows->tracks, window->track);
    if (track->n_windows == 0 || track->tid != record->tid)
        td_tracks_note_visit(&windows->tracks, window->track, record->tid);
    if (n_events > 1 || sample->n_readings)
        memset(window->counts, 0, n_events * sizeof *window->counts);
    if (sample->n_readings) {
        subtract(windows, track, sample, window->counts);
        window->flaw = judge(windows, track, record, window->counts);
    } else {
        window->counts[sample->event - windows->profile->series[series].first_event] =
            sample->period;
        window->flaw = TD_SOUND;
        if (ends_pause(track, record->time))
            resume(windows, track, record->time);
    }
    if (sample->has_running_time) {
        track->enabled = sample->time_enabled;
        track->running = sample->time_running;
    }
    track->active += time_since(track->time, record->time);
    track->tid = record->tid;
    track->time = record->time;
    track->n_windows++;
    return window;
}

static void observe_throttle(TdWindows *windows, const TdRecord *record) {
    TdCounterTrack *track =
        td_tracks_named(&windows->tracks, record->throttle.counter, record->tid);
    bool begins = record->type == TD_RECORD_THROTTLE;
    windows->throttles += begins;
    if (!track)
        windows->stray_throttles += !windows->pauses_keep_ratios;
    else if (begins && record->time != TD_NO_TIME)
        track->throttled_at = record->time;
    else
        resume(windows, track, record->time);
}

static void observe_loss(TdWindows *windows, const TdRecord *record) {
    TdCounterTrack *track = td_tracks_named(&windows->tracks, record->lost.counter, record->tid);
    if (track)
        track->pending = TD_FLAW_LOSS;
    windows->losses++;
    if (record->lost.counter == TD_NONE)
        windows->last_unnamed_loss = windows->losses;
    windows->lost_records += record->lost.count;
}

static void observe_switch(TdWindows *windows, const TdRecord *record) {
    td_index_set(&windows->cpu_switches, (uint32_t)record->cpu, switches_on(windows, record->cpu));
    windows->follows_cpus |= record->context_switch.cpu_wide;
}

void td_windows_observe(TdWindows *windows, const TdRecord *record) {
    switch (record->type) {
    case TD_RECORD_THROTTLE:
    case TD_RECORD_UNTHROTTLE:
        observe_throttle(windows, record);
        break;
    case TD_RECORD_LOST:
        observe_loss(windows, record);
        break;
    case TD_RECORD_LOST_SAMPLES:
        windows->losses += record->lost.count > 0;
        windows->lost_samples += record->lost.count;
        break;
    case TD_RECORD_SWITCH:
        observe_switch(windows, record);
        break;
    case TD_RECORD_FORK:
        if (!record->task.synthesized)
            td_tracks_note_birth(&windows->tracks, record->tid);
        break;
    default:
        break;
    }
}

bool td_windows_miss_new_tasks(const TdWindows *windows) {
    for (size_t i = 0; i < windows->profile->n_events; i++) {
        const TdEvent *event = &windows->profile->events[i];
        if (event->method == TD_METHOD_LEADER && event->period && !event->inherit)
            return !windows->follows_cpus;
    }
    return false;
}

void td_windows_finish(const TdWindows *windows, uint64_t unsampled_tasks, TdProfile *profile) {
    profile->machine.system_wide = windows->follows_cpus;
    /* These are three views of the same loss. */
    uint64_t read_as_lost = td_tracks_lost(&windows->tracks);
    profile->health[TD_HEALTH_LOST] =
        MAX(read_as_lost, MAX(windows->lost_records, windows->lost_samples));
    profile->health[TD_HEALTH_THROTTLES] = windows->throttles;
    td_measure_coverage(&windows->tracks, unsampled_tasks, profile);
}
