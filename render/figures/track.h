/* A lane of a timeline as it is drawn, in figures and in the HTML report: where its slices end, and
 * how high they stand. */
#pragma once

#include "metrics/report.h"
#include "render/common/numbers.h"

typedef struct {
    const char *name; /* NULL if it is the only track */
    const TdReport *report;
    const TdCore *core;
    const TdTimeLane *lane;
    size_t repeats; /* of a compared run, which the lane adds up; else 1 */
} TdTrack;

/* In seconds. */
double td_track_slice_start(const TdTrack *track, size_t slice);
double td_track_slice_end(const TdTrack *track, size_t slice);

/* The core's whole-run metric if it has one, else the weight per second in one repeat. */
double td_track_height(const TdTrack *track, size_t slice);
TdNumber td_track_height_text(const TdTrack *track, double height);
/* What the height is, such as "cycles per second". Only tracks for which it is equal can share a
 * scale. The caller frees it. */
char *td_track_scale(const TdTrack *track);

/* The hottest functions, no more than there are colours for, if they are what divides the height of
 * the whole program's track: it has no nodes, no waiting and no metric. */
const TdPhase *td_track_phases(const TdTrack *track, size_t *n_phases);
