#include "profile/load/tracks.h"

void td_tracks_init(TdTracks *tracks, const TdProfile *profile) {
    *tracks = (TdTracks){
        .profile = profile,
        .all = g_array_new(FALSE, FALSE, sizeof(TdCounterTrack)),
        .descriptors = g_array_new(FALSE, FALSE, sizeof(TdDescriptor)),
        .baselines = g_array_new(FALSE, TRUE, sizeof(uint64_t)),
    };
}

void td_tracks_deinit(TdTracks *tracks) {
    g_array_unref(tracks->all);
    g_array_unref(tracks->descriptors);
    g_array_unref(tracks->baselines);
    td_index_clear(&tracks->by_thread);
    td_index_clear(&tracks->visits);
    td_index_clear(&tracks->births);
}

static const TdDescriptor unseen = {TD_NONE, TD_NONE, false};

static const TdDescriptor *known_descriptor(const TdTracks *tracks, uint32_t counter) {
    return counter < tracks->descriptors->len
               ? &g_array_index(tracks->descriptors, TdDescriptor, counter)
               : &unseen;
}

static TdDescriptor *make_descriptor(TdTracks *tracks, uint32_t counter) {
    while (tracks->descriptors->len <= counter)
        g_array_append_val(tracks->descriptors, unseen);
    return &g_array_index(tracks->descriptors, TdDescriptor, counter);
}

static uint32_t count_births(const TdTracks *tracks, int32_t tid) {
    return td_index_get(&tracks->births, (uint32_t)tid) + 1;
}

void td_tracks_note_birth(TdTracks *tracks, int32_t tid) {
    td_index_set(&tracks->births, (uint32_t)tid, count_births(tracks, tid));
}

static uint64_t thread_key(const TdTracks *tracks, uint32_t leader, int32_t tid) {
    return td_hash_mix(td_pair_key(leader, tid), count_births(tracks, tid));
}

static inline uint32_t look_up(const TdTracks *tracks, uint32_t leader, int32_t tid) {
    const TdDescriptor *descriptor = known_descriptor(tracks, leader);
    return descriptor->per_thread
               ? td_index_get(&tracks->by_thread, thread_key(tracks, leader, tid))
               : descriptor->track;
}

static G_GNUC_NO_INLINE uint32_t add_track(TdTracks *tracks, const TdRecord *record,
                                           uint32_t series, uint32_t leader) {
    const TdSample *sample = &record->sample;
    for (uint32_t i = 0; i < sample->n_readings; i++)
        make_descriptor(tracks, sample->readings[i].counter)->leader = leader;
    TdDescriptor *descriptor = make_descriptor(tracks, leader);
    /* A thread that was seen to start counts from its own birth, so its first window is whole. */
    bool whole = descriptor->per_thread && count_births(tracks, record->tid) > 0;
    /* Counters that follow a CPU are never inherited, whatever perf asked for. */
    *descriptor =
        (TdDescriptor){leader, tracks->all->len,
                       sample->per_thread_readings && !tracks->profile->machine.system_wide};
    if (descriptor->per_thread)
        td_index_set(&tracks->by_thread, thread_key(tracks, leader, record->tid),
                     descriptor->track);

    TdCounterTrack track = {
        .series = series,
        .baseline = tracks->baselines->len,
        .first_tid = record->tid,
        .pending = whole ? TD_SOUND : TD_FLAW_START,
        .tid = record->tid,
        .time = record->time,
        .throttled_at = TD_NO_TIME,
    };
    g_array_append_val(tracks->all, track);
    g_array_set_size(tracks->baselines, track.baseline + tracks->profile->series[series].n_events);
    return descriptor->track;
}

uint32_t td_tracks_find(TdTracks *tracks, const TdRecord *sample, uint32_t series) {
    uint32_t leader =
        sample->sample.n_readings ? sample->sample.readings[0].counter : sample->sample.counter;
    uint32_t number = look_up(tracks, leader, sample->tid);
    if (number == TD_NONE || td_track_at(tracks, number)->series != series)
        number = add_track(tracks, sample, series, leader);
    return number;
}

TdCounterTrack *td_tracks_named(const TdTracks *tracks, uint32_t counter, int32_t tid) {
    uint32_t number = look_up(tracks, known_descriptor(tracks, counter)->leader, tid);
    return number == TD_NONE ? NULL : td_track_at(tracks, number);
}

void td_tracks_note_visit(TdTracks *tracks, uint32_t number, int32_t tid) {
    uint64_t visit = thread_key(tracks, number, tid);
    /* A task that is exiting shows as -1. */
    if (tid != -1 && td_index_get(&tracks->visits, visit) == TD_NONE) {
        td_index_set(&tracks->visits, visit, 0);
        td_track_at(tracks, number)->n_tasks++;
    }
}

/* A descriptor's threads share one total of lost samples. */
uint64_t td_tracks_lost(const TdTracks *tracks) {
    uint64_t lost = 0;
    for (uint32_t counter = 0; counter < tracks->descriptors->len; counter++) {
        uint32_t number = known_descriptor(tracks, counter)->track;
        lost += number == TD_NONE ? 0 : td_track_at(tracks, number)->lost;
    }
    return lost;
}
