/* Tells apart the sets of counters that keep running totals of their own: one for each opened group
 * or, where it is inherited, for each of its threads. */
#pragma once

#include "profile/profile.h"
#include "reader/record.h"

typedef struct {
    uint32_t series;
    uint32_t baseline; /* index of its totals */
    int32_t first_tid;
    TdFlaw pending; /* what is known to spoil its next window */
    uint64_t n_windows;
    uint64_t n_tasks; /* that it has had samples of */

    /* As they stood at its last sample. */
    int32_t tid;
    uint32_t cpu_switches, losses, stray_throttles;
    bool closed_by_switch;
    uint64_t time;
    uint64_t lost, enabled, running;

    uint64_t throttled_at; /* TD_NO_TIME unless it is throttled */
    uint64_t active;       /* nanoseconds for which it ran or was paused */
    uint64_t paused;       /* the part of that in which it was throttled */
} TdCounterTrack;

/* One opened event. */
typedef struct {
    uint32_t leader; /* the descriptor whose tracks hold its totals; TD_NONE until it is seen */
    uint32_t track;  /* the last one made; TD_NONE at first */
    bool per_thread;
} TdDescriptor;

typedef struct {
    const TdProfile *profile;
    GArray *all;         /* of TdCounterTrack */
    GArray *descriptors; /* of TdDescriptor, by counter */
    GArray *baselines;   /* of uint64_t */
    TdIndex by_thread;   /* tracks, by descriptor and thread */
    TdIndex visits;      /* the pairs of a track and a thread that have been seen */
    TdIndex births;      /* how often each thread number was given out, less one */
} TdTracks;

/* Borrows `profile` for its series. */
void td_tracks_init(TdTracks *tracks, const TdProfile *profile);
void td_tracks_deinit(TdTracks *tracks);

/* It moves when a track is added. */
static inline TdCounterTrack *td_track_at(const TdTracks *tracks, uint32_t number) {
    return &g_array_index(tracks->all, TdCounterTrack, number);
}

/* The number of the track that `sample` belongs to, which is added if new. */
uint32_t td_tracks_find(TdTracks *tracks, const TdRecord *sample, uint32_t series);

/* The track that another record names; NULL if it has had no sample yet. */
TdCounterTrack *td_tracks_named(const TdTracks *tracks, uint32_t counter, int32_t tid);

/* From now on `tid` is a new thread, which counts from zero. */
void td_tracks_note_birth(TdTracks *tracks, int32_t tid);

/* Takes note that the track has a sample of `tid`. */
void td_tracks_note_visit(TdTracks *tracks, uint32_t number, int32_t tid);

/* The samples that the readings say were lost. */
uint64_t td_tracks_lost(const TdTracks *tracks);
