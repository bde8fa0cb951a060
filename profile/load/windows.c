#include "profile/load/windows.h"

#include <linux/perf_event.h>
#include <string.h>

enum {
    /* The interrupt that logs THROTTLE still writes its own sample, within this many ns. */
    SAME_INTERRUPT = 50000,
    /* The kernel lifts a throttle at the next tick, so a longer gap is time spent off the CPU. */
    LONGEST_TICK = 10000000,
};

/* One set of counters with running totals of its own. */
typedef struct {
    uint32_t series;
    uint32_t baseline;                        /* index of its totals */
    int32_t tid;                              /* of its last sample */
    uint32_t cpu_switches, losses, throttles; /* as they stood at its last sample */
    TdFlaw pending;                           /* what is known to spoil its next window */
    bool closed_by_switch;
    uint64_t n_windows;
    uint64_t time;         /* of its last sample */
    uint64_t throttled_at; /* TD_NO_TIME unless it is throttled */
    uint64_t lost, enabled, running;
} Track;

/* One opened event. */
typedef struct {
    uint32_t leader; /* the descriptor whose tracks hold its totals; TD_NONE until it is seen */
    uint32_t track;  /* the last one used; TD_NONE at first */
    bool per_thread;
} Descriptor;

struct TdWindows {
    const TdProfile *profile;
    uint32_t *series_of_event;
    GArray *descriptors;   /* of Descriptor, by counter */
    GArray *tracks;        /* of Track */
    GArray *baselines;     /* of uint64_t */
    TdIndex thread_tracks; /* by descriptor and thread */
    TdIndex thread_births; /* how often each thread number was given out */
    TdIndex cpu_switches;
    uint32_t losses;          /* LOST records so far */
    uint32_t stray_throttles; /* those that named no known descriptor */
    bool follows_cpus;
    uint64_t lost_records, lost_samples, throttles, paused, active;
};

TdWindows *td_windows_new(const TdProfile *profile) {
    TdWindows *windows = g_new0(TdWindows, 1);
    windows->profile = profile;
    windows->follows_cpus = profile->machine.system_wide;
    windows->series_of_event = g_new(uint32_t, profile->n_events);
    for (uint32_t series = 0; series < profile->n_series; series++)
        for (uint32_t i = 0; i < profile->series[series].n_events; i++)
            windows->series_of_event[profile->series[series].first_event + i] = series;
    windows->descriptors = g_array_new(FALSE, FALSE, sizeof(Descriptor));
    windows->tracks = g_array_new(FALSE, FALSE, sizeof(Track));
    windows->baselines = g_array_new(FALSE, TRUE, sizeof(uint64_t));
    return windows;
}

void td_windows_free(TdWindows *windows) {
    g_free(windows->series_of_event);
    g_array_unref(windows->descriptors);
    g_array_unref(windows->tracks);
    g_array_unref(windows->baselines);
    td_index_clear(&windows->thread_tracks);
    td_index_clear(&windows->thread_births);
    td_index_clear(&windows->cpu_switches);
    g_free(windows);
}

static uint32_t times_seen(const TdIndex *index, int32_t key) {
    return td_index_get(index, (uint32_t)key) + 1;
}

static void see_again(TdIndex *index, int32_t key) {
    td_index_set(index, (uint32_t)key, times_seen(index, key));
}

static Descriptor *descriptor_at(TdWindows *windows, uint32_t counter) {
    while (windows->descriptors->len <= counter) {
        Descriptor unseen = {TD_NONE, TD_NONE, false};
        g_array_append_val(windows->descriptors, unseen);
    }
    return &g_array_index(windows->descriptors, Descriptor, counter);
}

static Track *track_at(const TdWindows *windows, uint32_t number) {
    return &g_array_index(windows->tracks, Track, number);
}

/* A thread that reuses a number counts from zero, and so gets another key. */
static uint64_t thread_key(const TdWindows *windows, uint32_t leader, int32_t tid) {
    return td_hash_mix(td_pair_key(leader, tid), times_seen(&windows->thread_births, tid));
}

static uint32_t add_track(TdWindows *windows, const TdRecord *record, uint32_t series,
                          uint32_t leader) {
    const TdSample *sample = &record->sample;
    for (uint32_t i = 0; i < sample->n_readings; i++)
        descriptor_at(windows, sample->readings[i].counter)->leader = leader;
    Descriptor *descriptor = descriptor_at(windows, leader);
    descriptor->leader = leader;
    descriptor->per_thread = sample->per_thread_readings;
    Track track = {
        .series = series,
        .baseline = windows->baselines->len,
        .tid = record->tid,
        /* A thread that starts later counts from its own birth, so its first window is whole. */
        .pending = descriptor->track == TD_NONE ? TD_FLAW_START : TD_SOUND,
        .throttles = windows->stray_throttles,
        .time = record->time,
        .throttled_at = TD_NO_TIME,
    };
    g_array_set_size(windows->baselines,
                     track.baseline + windows->profile->series[series].n_events);
    g_array_append_val(windows->tracks, track);
    return windows->tracks->len - 1;
}

static uint32_t find_track(TdWindows *windows, const TdRecord *record, uint32_t series) {
    const TdSample *sample = &record->sample;
    uint32_t leader = sample->n_readings ? sample->readings[0].counter : sample->counter;
    uint32_t number = descriptor_at(windows, leader)->track;
    uint64_t key = 0;
    if (sample->per_thread_readings) {
        key = thread_key(windows, leader, record->tid);
        number = td_index_get(&windows->thread_tracks, key);
    }
    if (number == TD_NONE || track_at(windows, number)->series != series) {
        number = add_track(windows, record, series, leader);
        descriptor_at(windows, leader)->track = number;
        if (sample->per_thread_readings)
            td_index_set(&windows->thread_tracks, key, number);
    }
    return number;
}

/* A total that went backwards counts as nothing, and becomes the new baseline. */
static void subtract(TdWindows *windows, Track *track, const TdSample *sample, uint64_t *counts) {
    const TdSeries *series = &windows->profile->series[track->series];
    uint64_t *baseline = &g_array_index(windows->baselines, uint64_t, track->baseline);
    uint64_t lost = 0;
    for (uint32_t i = 0; i < series->n_events; i++)
        counts[i] = 0;
    for (uint32_t i = 0; i < sample->n_readings; i++) {
        const TdReading *reading = &sample->readings[i];
        uint32_t member = reading->event - series->first_event;
        if (member >= series->n_events)
            continue;
        if (reading->value >= baseline[member])
            counts[member] = reading->value - baseline[member];
        else
            track->pending = TD_FLAW_RESET;
        baseline[member] = reading->value;
        lost += reading->lost;
    }
    if (lost > track->lost && track->n_windows > 0)
        track->pending = TD_FLAW_LOSS;
    track->lost = lost;
}

static bool counts_switches(const TdEvent *event) {
    return (event->kind == TD_EVENT_SOFTWARE && event->config == PERF_COUNT_SW_CONTEXT_SWITCHES) ||
           (event->kind == TD_EVENT_TRACEPOINT && strcmp(event->name, "sched:sched_switch") == 0);
}

bool td_windows_is_remainder(const TdWindows *windows, const TdSample *sample) {
    const TdEvent *events = windows->profile->events;
    if (!sample->n_readings || !counts_switches(&events[sample->event]))
        return false;
    for (uint32_t i = 0; i < sample->n_readings; i++)
        if (events[sample->readings[i].event].period && sample->readings[i].event != sample->event)
            return true;
    return false;
}

/* Counters that follow a CPU run on through other tasks and idle time. A window that a switch
 * closes is one task's, but its address is the scheduler's. */
static bool spans_tasks(TdWindows *windows, Track *track, const TdRecord *record) {
    const TdSample *sample = &record->sample;
    bool other_task = track->tid != record->tid;
    uint32_t switches = times_seen(&windows->cpu_switches, record->cpu);
    /* A task that is exiting shows as -1 on its own counters too. */
    windows->follows_cpus |= other_task && record->tid != -1 && track->tid != -1;
    bool mixed = other_task || (windows->follows_cpus && switches != track->cpu_switches);
    bool began_at_switch = track->closed_by_switch;
    track->cpu_switches = switches;
    track->closed_by_switch = counts_switches(&windows->profile->events[sample->event]);
    return (mixed && !began_at_switch) || track->closed_by_switch ||
           (windows->follows_cpus && record->tid == 0);
}

static bool spans_throttle(const TdWindows *windows, Track *track, uint64_t time) {
    bool stray = track->throttles != windows->stray_throttles;
    track->throttles = windows->stray_throttles;
    if (track->throttled_at == TD_NO_TIME ||
        (time <= track->throttled_at + SAME_INTERRUPT && track->time < track->throttled_at))
        return stray;
    track->throttled_at = TD_NO_TIME;
    return true;
}

/* A LOST record need not name its victim, but the victim's window is longer than its period. */
static bool spans_loss(const TdWindows *windows, Track *track, const TdSample *sample,
                       const uint64_t *counts) {
    if (track->losses == windows->losses)
        return false;
    track->losses = windows->losses;
    const TdSeries *series = &windows->profile->series[track->series];
    uint32_t member = sample->event - series->first_event;
    return member >= series->n_events || counts[member] / 3 > sample->period / 2;
}

static TdFlaw judge(TdWindows *windows, Track *track, const TdRecord *record,
                    const uint64_t *counts) {
    TdFlaw flaw = track->pending;
    track->pending = TD_SOUND;
    if (spans_tasks(windows, track, record))
        flaw = MIN(flaw, TD_FLAW_SWITCH);
    if (spans_loss(windows, track, &record->sample, counts))
        flaw = MIN(flaw, TD_FLAW_LOSS);
    if (spans_throttle(windows, track, record->time))
        flaw = MIN(flaw, TD_FLAW_THROTTLE);
    return flaw;
}

static uint64_t time_since(uint64_t then, uint64_t now) {
    return now != TD_NO_TIME && now > then ? MIN(now - then, LONGEST_TICK) : 0;
}

TdWindowMessage *td_windows_close(TdWindows *windows, const TdRecord *record, TdQueue *queue) {
    const TdSample *sample = &record->sample;
    uint32_t series =
        windows->series_of_event[sample->n_readings ? sample->readings[0].event : sample->event];
    uint32_t n_events = windows->profile->series[series].n_events;
    TdWindowMessage *window =
        td_queue_add(queue, TD_MESSAGE_WINDOW, sizeof *window + n_events * sizeof(uint64_t));
    window->series = series;
    window->track = find_track(windows, record, series);

    Track *track = track_at(windows, window->track);
    subtract(windows, track, sample, window->counts);
    if (sample->n_readings) {
        window->flaw = judge(windows, track, record, window->counts);
    } else {
        window->counts[sample->event - windows->profile->series[series].first_event] =
            sample->period;
        window->flaw = TD_SOUND;
        windows->active += time_since(track->time, record->time);
    }
    if (sample->has_running_time) {
        track->enabled = sample->time_enabled;
        track->running = sample->time_running;
    }
    track->tid = record->tid;
    track->time = record->time;
    track->n_windows++;
    return window;
}

/* NULL if that descriptor has had no sample yet. */
static Track *named_track(TdWindows *windows, uint32_t counter, int32_t tid) {
    uint32_t leader = counter == TD_NONE ? TD_NONE : descriptor_at(windows, counter)->leader;
    if (leader == TD_NONE)
        return NULL;
    const Descriptor *descriptor = descriptor_at(windows, leader);
    uint32_t number = descriptor->per_thread
                          ? td_index_get(&windows->thread_tracks, thread_key(windows, leader, tid))
                          : descriptor->track;
    return number == TD_NONE ? NULL : track_at(windows, number);
}

static void observe_throttle(TdWindows *windows, const TdRecord *record) {
    Track *track = named_track(windows, record->throttle.counter, record->tid);
    bool begins = record->type == TD_RECORD_THROTTLE;
    windows->throttles += begins;
    if (!track) {
        windows->stray_throttles++;
    } else if (begins && record->time != TD_NO_TIME) {
        track->throttled_at = record->time;
    } else {
        if (windows->profile->series[track->series].method == TD_METHOD_EVENTS)
            windows->paused += time_since(track->throttled_at, record->time);
        track->throttled_at = TD_NO_TIME;
        track->pending = TD_FLAW_THROTTLE;
    }
}

static void observe_loss(TdWindows *windows, const TdRecord *record) {
    Track *track = named_track(windows, record->lost.counter, record->tid);
    if (track)
        track->pending = TD_FLAW_LOSS;
    windows->losses++;
    windows->lost_records += record->lost.count;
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
        windows->lost_samples += record->lost.count;
        break;
    case TD_RECORD_SWITCH:
        see_again(&windows->cpu_switches, record->cpu);
        break;
    case TD_RECORD_FORK:
        if (!record->task.synthesized)
            see_again(&windows->thread_births, record->tid);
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

/* A task's event is opened on every CPU. Each copy is enabled whenever the task runs anywhere, and
 * runs only while the task is on its CPU: so the longest enabled time meets the summed running
 * time. What ran after a copy's last sample is unseen, and is allowed for. */
static void sum_running_time(const TdWindows *windows, TdProfile *profile) {
    TdIndex longest = {0};
    for (uint32_t i = 0; i < windows->tracks->len; i++) {
        const Track *track = track_at(windows, i);
        TdEventSums *sums = &profile->sums[profile->series[track->series].first_event];
        uint64_t key = td_pair_key(track->series, windows->follows_cpus ? i : (uint32_t)track->tid);
        uint32_t before = td_index_get(&longest, key);
        uint64_t counted = before == TD_NONE ? 0 : track_at(windows, before)->enabled;
        if (track->enabled > counted) {
            sums->enabled += track->enabled - counted;
            td_index_set(&longest, key, i);
        }
        sums->running += track->running + track->running / track->n_windows;
    }
    td_index_clear(&longest);

    for (size_t i = 0; i < profile->n_events; i++) {
        const TdEventSums *first =
            &profile->sums[profile->series[windows->series_of_event[i]].first_event];
        profile->sums[i].enabled = first->enabled;
        profile->sums[i].running = MIN(first->running, first->enabled);
    }
}

void td_windows_finish(const TdWindows *windows, TdProfile *profile) {
    uint64_t read_as_lost = 0;
    for (uint32_t i = 0; i < windows->descriptors->len; i++) {
        const Descriptor *descriptor = &g_array_index(windows->descriptors, Descriptor, i);
        if (descriptor->track != TD_NONE)
            read_as_lost += track_at(windows, descriptor->track)->lost;
    }
    /* These are three views of the same loss. */
    profile->health[TD_HEALTH_LOST] =
        MAX(read_as_lost, MAX(windows->lost_records, windows->lost_samples));
    profile->health[TD_HEALTH_THROTTLES] = windows->throttles;
    profile->health[TD_HEALTH_PAUSED] = windows->paused;
    profile->health[TD_HEALTH_ACTIVE] = windows->active;
    if (windows->tracks->len)
        sum_running_time(windows, profile);
}
