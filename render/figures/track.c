#include "render/figures/track.h"

#include "render/common/nodes.h"
#include "render/common/palette.h"
#include "render/common/wording.h"

#include <math.h>

/* Of a slice. The rate in a shorter time would be noise. */
#define LEAST_LAST_PART 0.125

double td_track_slice_start(const TdTrack *track, size_t slice) {
    return (double)slice * td_core_slice_seconds(track->core);
}

/* A run seldom fills its last slice, whose rate would then seem to fall. But perf stat's intervals
 * are whole, and with a filter the slices may end before the run does. */
double td_track_slice_end(const TdTrack *track, size_t slice) {
    const TdReport *report = track->report;
    double start = td_track_slice_start(track, slice), length = td_core_slice_seconds(track->core);
    bool ends_with_run = slice + 1 == track->lane->n_slices && report->samples > 0 &&
                         !report->filters && report->seconds > start;
    return ends_with_run ? CLAMP(report->seconds, start + length * LEAST_LAST_PART, start + length)
                         : start + length;
}

double td_track_height(const TdTrack *track, size_t slice) {
    const TdRow *row = &track->lane->slices[slice];
    int metric = td_whole_run_metric(track->core->info);
    if (metric >= 0)
        return fmax(0, row->values[metric].value);
    double seconds = td_track_slice_end(track, slice) - td_track_slice_start(track, slice);
    return (double)row->weight / (double)track->repeats / seconds;
}

TdNumber td_track_height_text(const TdTrack *track, double height) {
    const TdBindingInfo *info = track->core->info;
    int metric = td_whole_run_metric(info);
    return metric < 0 ? td_amount(height, info->weight_name, false)
                      : td_in_unit(height, info->quantities[metric].unit);
}

char *td_track_scale(const TdTrack *track) {
    int metric = td_whole_run_metric(track->core->info);
    return metric < 0 ? g_strconcat(td_weight_title(track->core), " per second", NULL)
                      : g_strdup(track->core->info->quantities[metric].title);
}

const TdPhase *td_track_phases(const TdTrack *track, size_t *n_phases) {
    const TdCore *core = track->core;
    *n_phases = 0;
    if (core->info->n_nodes > 0 || td_core_waits(core) || td_whole_run_metric(core->info) >= 0)
        return NULL;
    const TdPhase *phases = td_core_phases(core, n_phases);
    *n_phases = MIN(*n_phases, G_N_ELEMENTS(td_phase_swatches));
    return phases;
}
