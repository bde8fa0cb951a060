/* The breakdown over time: of the program, of its threads, or of each run of a comparison. */
#include "render/common/rows.h"
#include "render/figures/charts/charts.h"
#include "render/figures/parts/tracks.h"

enum {
    DEFAULT_THREADS = 16
};

static bool fail_untimed(GError **error) {
    return td_fail(error, TD_ERROR_UNSUPPORTED,
                   "a timeline needs samples with timestamps (perf record -T) or counts at "
                   "intervals (perf stat -I), and there are none");
}

bool td_draw_timeline(TdSheet *sheet, const TdReport *report, const TdCore *core, GError **error) {
    size_t n_lanes = td_core_n_lanes(core);
    if (n_lanes == 0)
        return fail_untimed(error);

    size_t n_threads =
        report->by == TD_BY_THREAD ? td_row_limit(n_lanes - 1, sheet->options, DEFAULT_THREADS) : 0;
    g_autofree TdTrack *tracks = g_new(TdTrack, n_threads + 1);
    for (size_t i = 0; i <= n_threads; i++) {
        const TdTimeLane *lane = td_core_lane(core, i);
        tracks[i] = (TdTrack){lane->name, report, core, lane, 1};
    }
    td_sheet_heading(sheet, "Over time", NULL);
    td_draw_tracks(sheet, core->info->quantities, core->info->n_nodes, tracks + (n_threads > 0),
                   MAX(n_threads, 1));
    if (n_threads > 0 && n_threads < n_lanes - 1)
        td_sheet_note(sheet,
                      td_scene_printf(sheet->scene, "The %zu busiest of %zu threads are drawn.",
                                      n_threads, n_lanes - 1));
    return true;
}

bool td_draw_compared_timeline(TdSheet *sheet, const TdComparedCore *core, GError **error) {
    g_autofree TdTrack *tracks = g_new(TdTrack, core->n_runs);
    size_t n_tracks = 0;
    for (size_t run = 0; run < core->n_runs; run++) {
        const TdCore *own = core->cores[run];
        if (own && td_core_n_lanes(own) == 0)
            return fail_untimed(error);
        if (own)
            tracks[n_tracks++] = (TdTrack){core->runs[run].label, core->runs[run].report, own,
                                           td_core_lane(own, 0), core->runs[run].repeats};
    }
    td_draw_tracks(sheet, core->quantities, core->n_nodes, tracks, n_tracks);
    return true;
}
