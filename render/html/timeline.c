/* The breakdown over time, ready to draw: each slice has a height, which its parts divide. */
#include "render/html/timeline.h"

#include "render/common/names.h"
#include "render/common/palette.h"
#include "render/common/parallel_words.h"
#include "render/common/wording.h"
#include "render/figures/track.h"

#include <math.h>

enum {
    MOST_THREADS = 32,
};

/* In percent of the run. Less would only lengthen the key. */
static const double LEAST_ACTIVITY = 0.1;

/* A node, a function, or else an activity. */
typedef struct {
    const char *title;
    TdColour colour;
    int node;
    const TdPhase *phase;
    TdActivity activity;
} Part;

typedef struct {
    const TdView *view;
    GArray *parts;
} Chart;

/* Only the program's lane adds up repeats: each recording has threads of its own. */
static TdTrack track_of(const TdView *view, size_t number) {
    const TdTimeLane *lane = td_core_lane(view->core, number);
    return (TdTrack){lane->name, view->report, view->core, lane,
                     number == 0 ? td_view_repeats(view) : 1};
}

static void add_part(Chart *chart, Part part) {
    g_array_append_val(chart->parts, part);
}

static void choose_parts(Chart *chart, const TdTrack *whole) {
    const TdCore *core = chart->view->core;
    const TdQuantity *nodes = core->info->quantities;
    for (size_t i = 0; i < core->info->n_nodes; i++)
        if (nodes[i].level == 1 && nodes[i].stacks)
            add_part(chart, (Part){nodes[i].title, td_node_colour(nodes, i), .node = (int)i});
    if (td_core_waits(core)) {
        for (TdActivity kind = chart->parts->len > 0; kind < TD_N_ACTIVITIES; kind++)
            if (core->total.activities[kind] >= LEAST_ACTIVITY)
                add_part(chart, (Part){td_time_parts[kind].title, td_time_parts[kind].colour, -1,
                                       NULL, kind});
    } else if (!chart->view->compared) {
        size_t n_phases = 0;
        const TdPhase *phases = td_track_phases(whole, &n_phases);
        for (size_t i = 0; i < n_phases; i++)
            add_part(chart, (Part){td_core_function_name(core, phases[i].function),
                                   td_phase_swatches[i].colour, -1, .phase = &phases[i]});
    }
}

/* In percent: a node's of the useful work, and another part's of the time. */
static double value_of(const Part *part, const TdTimeLane *lane, size_t slice) {
    const TdRow *row = &lane->slices[slice];
    if (part->node >= 0)
        return lane->useful[slice].weight ? lane->useful[slice].values[part->node].value : NAN;
    if (!part->phase)
        return row->activities[part->activity];
    /* Functions are not kept for each thread. */
    return lane->name ? NAN : 100 * (double)part->phase->weights[slice] / (double)row->weight;
}

static char *list_metrics(const TdBindingInfo *info, const TdRow *row) {
    GString *text = g_string_new(NULL);
    for (size_t i = info->n_nodes; row->weight > 0 && i < info->n_quantities; i++) {
        const TdQuantity *metric = &info->quantities[i];
        if (isfinite(row->values[i].value))
            g_string_append_printf(
                text, "%s%s %s%s", text->len ? TD_FACT_SEPARATOR : "", metric->title,
                td_in_unit(row->values[i].value, metric->unit).text, td_unit_words(metric->unit));
    }
    return g_string_free(text, false);
}

static void write_slice(const Chart *chart, const TdTrack *track, size_t slice) {
    const TdTimeLane *lane = track->lane;
    TdJson *json = chart->view->json;
    const TdBindingInfo *info = chart->view->core->info;
    const TdRow *row = &lane->slices[slice], *useful = &lane->useful[slice];
    double height = td_track_height(track, slice);
    g_autofree char *marks = td_mark_symbols(td_shown_marks(useful, info->n_quantities));
    /* Threads' metrics would take more of the page than all the rest of the chart. */
    g_autofree char *metrics = lane->name ? g_strdup("") : list_metrics(info, useful);
    td_json_number(json, NULL, td_precise(height));
    td_json_string(json, NULL, td_track_height_text(track, height).text);
    td_json_string(json, NULL, marks);
    td_json_string(json, NULL, metrics);
    for (guint i = 0; i < chart->parts->len; i++) {
        const Part *part = &g_array_index(chart->parts, Part, i);
        double value = value_of(part, lane, slice);
        double room = part->node >= 0 ? row->activities[TD_USEFUL] / 100 : 1;
        td_json_number(json, NULL, td_fixed(value, 1));
        td_json_number(json, NULL, td_fixed(fmax(value * room, 0), 1));
    }
}

static void write_lane(const Chart *chart, TdTrack track) {
    const TdTimeLane *lane = track.lane;
    TdJson *json = chart->view->json;
    td_json_open(json, NULL, '{');
    td_json_optional_string(json, "name", lane->name);
    td_json_open(json, "slices", '[');
    for (size_t slice = 0; slice < lane->n_slices; slice++) {
        td_json_open(json, NULL, '[');
        if (lane->slices[slice].weight > 0)
            write_slice(chart, &track, slice);
        td_json_close(json, ']');
    }
    td_json_close(json, ']');
    td_json_close(json, '}');
}

static void write_parts(const Chart *chart) {
    TdJson *json = chart->view->json;
    td_json_open(json, "parts", '[');
    for (guint i = 0; i < chart->parts->len; i++) {
        const Part *part = &g_array_index(chart->parts, Part, i);
        g_autofree char *title = td_shorten_name(part->title, &td_room_in_sentence);
        td_json_open(json, NULL, '{');
        td_json_string(json, "title", title);
        td_write_paint(json, part->colour);
        td_json_close(json, '}');
    }
    td_json_close(json, ']');
}

bool td_write_timeline(const TdView *view) {
    const TdCore *core = view->core;
    size_t n_lanes = td_core_n_lanes(core);
    if (n_lanes == 0 || td_core_lane(core, 0)->n_slices < 2)
        return false;
    g_autoptr(GArray) parts = g_array_new(false, false, sizeof(Part));
    Chart chart = {view, parts};
    TdTrack whole = track_of(view, 0);
    choose_parts(&chart, &whole);

    TdJson *json = view->json;
    g_autofree char *scale = td_track_scale(&whole);
    td_json_open(json, "timeline", '{');
    td_json_number(json, "seconds",
                   td_precise(td_track_slice_end(&whole, whole.lane->n_slices - 1)));
    td_json_number(json, "sliceSeconds", td_precise(td_core_slice_seconds(core)));
    td_json_string(json, "scale", scale);
    td_json_number(json, "threads", td_whole(n_lanes - 1));
    write_parts(&chart);
    td_json_open(json, "lanes", '[');
    /* One thread's lane would repeat the program's. */
    for (size_t i = 0; i < (n_lanes > 2 ? MIN(n_lanes, 1 + MOST_THREADS) : 1); i++)
        write_lane(&chart, track_of(view, i));
    td_json_close(json, ']');
    td_json_close(json, '}');
    return true;
}
