#include "render/figures/parts/tracks.h"

#include "render/common/parallel_words.h"

#include <math.h>

/* Viewers leave a seam between boxes that only touch. */
#define SEAM_COVER 0.3

typedef struct {
    TdSheet *sheet;
    const TdTrack *tracks;
    size_t n_tracks;
    GHashTable *peaks; /* for each scale, the greatest height of the tracks that have it */
    TdStack stack;
    TdValue *values;                  /* scratch, for each of the stack's nodes */
    TdAxis axis;                      /* in `unit` */
    double unit;                      /* in seconds */
    bool activities[TD_N_ACTIVITIES]; /* those that are drawn */
    const TdPhase *phases;            /* if they colour the time of the only track */
    size_t n_phases;
} Layout;

static const GArray *split_slice(Layout *layout, const TdTrack *track, size_t slice) {
    const TdRow *row = &track->lane->useful[slice];
    for (size_t i = 0; i < layout->stack.n_nodes; i++) {
        int own = td_core_quantity(track->core, layout->stack.nodes[i].id);
        layout->values[i] =
            own < 0 || row->weight == 0 ? (TdValue){NAN, NAN, NAN, false} : row->values[own];
    }
    return td_stack_split(&layout->stack, layout->values);
}

/* Slices have no intervals to be judged by, but those of a thin run are thinner still. */
static TdMarks slice_marks(const TdTrack *track, size_t slice) {
    return td_row_marks(&track->lane->useful[slice]) |
           (td_row_marks(track->core->whole) & 1U << TD_QUALITY_THIN);
}

static const char *scale_of(const Layout *layout, const TdTrack *track) {
    return td_scene_take(layout->sheet->scene, td_track_scale(track));
}

static double peak_of(const Layout *layout, const TdTrack *track) {
    return *(double *)g_hash_table_lookup(layout->peaks, scale_of(layout, track));
}

static void raise_peak(Layout *layout, const TdTrack *track) {
    const char *scale = scale_of(layout, track);
    if (!g_hash_table_contains(layout->peaks, scale))
        g_hash_table_insert(layout->peaks, (char *)scale, g_new0(double, 1));
    double *peak = g_hash_table_lookup(layout->peaks, scale);
    for (size_t i = 0; i < track->lane->n_slices; i++)
        *peak = MAX(*peak, td_track_height(track, i));
}

static const char *describe_height(const Layout *layout, const TdTrack *track, double height) {
    return td_scene_printf(layout->sheet->scene,
                           td_whole_run_metric(track->core->info) < 0 ? "%s %s" : "%s: %s",
                           td_track_height_text(track, height).text, scale_of(layout, track));
}

static void survey(Layout *layout) {
    double seconds = 0;
    for (const TdTrack *track = layout->tracks; track < layout->tracks + layout->n_tracks;
         track++) {
        raise_peak(layout, track);
        seconds = MAX(seconds, td_track_slice_end(track, track->lane->n_slices - 1));
        for (size_t i = 0; i < track->lane->n_slices; i++) {
            if (split_slice(layout, track, i)->len > 0)
                layout->stack.marks |= slice_marks(track, i);
            for (TdActivity activity = 0; td_core_waits(track->core) && activity < TD_N_ACTIVITIES;
                 activity++)
                layout->activities[activity] |= track->lane->slices[i].activities[activity] >= 1;
        }
    }
    layout->unit = seconds < 1 ? 1e-3 : 1;
    layout->axis.end = MAX(seconds / layout->unit, 1e-6);
}

static TdRect slice_rect(const Layout *layout, const TdTrack *track, size_t slice, double top,
                         double height) {
    double left = td_axis_x(&layout->axis, td_track_slice_start(track, slice) / layout->unit);
    double right = td_axis_x(&layout->axis, td_track_slice_end(track, slice) / layout->unit);
    bool continues = slice + 1 < track->lane->n_slices && track->lane->slices[slice + 1].weight > 0;
    return (TdRect){left, top, right - left + (continues ? SEAM_COVER : 0), height};
}

/* Stacks the slice's waiting down from `top`, and gives the part of `height` that is left. */
static double draw_waits(const Layout *layout, const TdTrack *track, size_t slice, double top,
                         double height) {
    const double *parts = track->lane->slices[slice].activities;
    double left = height;
    for (TdActivity activity = TD_N_ACTIVITIES - 1; activity != TD_USEFUL; activity--) {
        double part = layout->activities[activity] ? height * parts[activity] / 100 : 0;
        g_autofree char *hover =
            g_strdup_printf("%s: %.0f%%", td_time_parts[activity].title, parts[activity]);
        td_paint_box(layout->sheet, slice_rect(layout, track, slice, top + height - left, part),
                     td_activity_paint(layout->sheet, activity), hover);
        left -= part;
    }
    return left;
}

static void draw_slice(Layout *layout, const TdTrack *track, size_t slice, double height) {
    TdSheet *sheet = layout->sheet;
    const TdStack *stack = &layout->stack;
    const GArray *segments = split_slice(layout, track, slice);
    TdMarks marks = segments->len ? slice_marks(track, slice) : 0;
    double useful = draw_waits(layout, track, slice, sheet->y, height);
    double lane_height = useful / (double)stack->n_lanes, scale = lane_height / stack->extent;
    for (guint i = 0; i < segments->len; i++) {
        const TdSegment *segment = &g_array_index(segments, TdSegment, i);
        double base = sheet->y + height - useful + (double)(segment->lane + 1) * lane_height;
        double end = MIN(segment->end, stack->extent);
        g_autofree char *hover = g_strconcat(
            td_duration(td_track_slice_start(track, slice)).text, "\n",
            td_describe_value(sheet, &stack->nodes[segment->node], layout->values[segment->node]),
            NULL);
        td_paint_box(
            sheet,
            slice_rect(layout, track, slice, base - end * scale, (end - segment->start) * scale),
            td_doubted_paint(td_node_paint(sheet, stack->nodes, segment->node), marks), hover);
    }
    if (marks)
        td_sheet_note(sheet, "Pale slices have too few samples, or counts that disagree.");
}

static void draw_rate(const Layout *layout, const TdTrack *track, size_t slice, double height,
                      double peak) {
    TdSheet *sheet = layout->sheet;
    double rate = td_track_height(track, slice);
    double base = sheet->y + height, whole = height * rate / peak;
    double useful = draw_waits(layout, track, slice, base - whole, whole);
    const char *hover = describe_height(layout, track, rate);
    TdPaint paint = layout->n_phases        ? TD_PLAIN_PAINT
                    : layout->stack.n_lanes ? (TdPaint){TD_TIME_COLOUR, TD_HATCH_NONE}
                                            : td_activity_paint(sheet, TD_USEFUL);
    td_paint_box(sheet, slice_rect(layout, track, slice, base - useful, useful), paint, hover);
    for (size_t i = 0; i < layout->n_phases && useful > 0; i++) {
        double part = useful * MIN((double)layout->phases[i].weights[slice] /
                                       (double)track->lane->slices[slice].weight,
                                   1);
        td_paint_box(sheet, slice_rect(layout, track, slice, base -= part, part),
                     td_swatch_paint(sheet, td_phase_swatches[i]),
                     td_core_function_name(track->core, layout->phases[i].function));
    }
}

static void draw_track(Layout *layout, const TdTrack *track, double height, bool as_rate) {
    TdSheet *sheet = layout->sheet;
    td_scene_box(sheet->scene, (TdRect){layout->axis.x, sheet->y, layout->axis.width, height},
                 TD_PANEL, NULL);
    double peak = peak_of(layout, track);
    for (size_t i = 0; i < track->lane->n_slices; i++)
        if (as_rate)
            draw_rate(layout, track, i, height, peak);
        else
            draw_slice(layout, track, i, height);
    sheet->y += height;
}

static void draw_keys(const Layout *layout, const TdCore *core) {
    TdSheet *sheet = layout->sheet;
    g_autoptr(GArray) key = td_key_new();
    for (TdActivity activity = layout->stack.n_lanes > 0; activity < TD_N_ACTIVITIES; activity++)
        if (layout->activities[activity])
            td_key_add(key, NULL, td_time_parts[activity].title,
                       td_activity_paint(sheet, activity));
    const char *names[G_N_ELEMENTS(td_phase_swatches)];
    for (size_t i = 0; i < layout->n_phases; i++)
        names[i] = td_core_function_name(core, layout->phases[i].function);
    td_sheet_names(sheet, TD_SMALL, names, NULL, layout->n_phases, 110);
    for (size_t i = 0; i < layout->n_phases; i++)
        td_key_add(key, NULL, names[i], td_swatch_paint(sheet, td_phase_swatches[i]));
    if (layout->n_phases)
        td_key_add(key, NULL, "Other functions", TD_PLAIN_PAINT);
    td_stack_draw_key(&layout->stack, sheet, key);
    if (layout->stack.n_lanes && td_core_waits(core))
        td_sheet_note(sheet, "Waiting has its share of the time, and the breakdown of the useful "
                             "work fills the rest.");
}

static void draw_level(const Layout *layout, double y, const char *text) {
    TdScene *scene = layout->sheet->scene;
    td_scene_text(scene, (TdPen){TD_SMALL, TD_MUTED, TD_ALIGN_RIGHT}, layout->axis.x - 3.5, y,
                  text);
    td_scene_box(scene, (TdRect){layout->axis.x - 2, y - 0.2, 2, 0.4}, TD_TIME_COLOUR, NULL);
}

static void draw_scale_title(TdSheet *sheet, const char *title) {
    td_sheet_paragraph(sheet, TD_SMALL, TD_MUTED, title);
    sheet->y += 4;
}

static void draw_alone(Layout *layout, const TdTrack *track) {
    TdSheet *sheet = layout->sheet;
    const TdStack *stack = &layout->stack;
    double height = sheet->narrow ? 84 : 120, rate_height = stack->n_lanes ? 18 : height / 2;
    if (stack->n_lanes) {
        draw_scale_title(sheet, td_unit_title(stack->unit));
        double lane_height = height / (double)stack->n_lanes;
        for (size_t lane = 1; lane <= stack->n_lanes; lane++)
            for (int value = 0; value <= (stack->n_lanes > 1 ? 50 : 100) && lane_height > 20;
                 value += stack->n_lanes > 1 ? 50 : 25)
                draw_level(layout, sheet->y + lane_height * ((double)lane - value / stack->extent),
                           td_fixed(value, 0).text);
        draw_track(layout, track, height, false);
        sheet->y += 5;
    }
    draw_scale_title(sheet, scale_of(layout, track));
    draw_level(layout, sheet->y, td_track_height_text(track, peak_of(layout, track)).text);
    draw_level(layout, sheet->y + rate_height, "0");
    draw_track(layout, track, rate_height, true);
}

/* Runs may measure time with different events, and then have a scale for each. */
static const char *describe_scales(const Layout *layout) {
    const TdStack *stack = &layout->stack;
    TdScene *scene = layout->sheet->scene;
    if (stack->n_lanes)
        return td_scene_printf(scene, "%s%s", td_fixed(stack->extent, 0).text,
                               td_unit_title(stack->unit));
    const TdTrack *first = layout->tracks;
    const char *usual = describe_height(layout, first, peak_of(layout, first)), *text = usual;
    for (const TdTrack *track = first + 1; track < first + layout->n_tracks; track++) {
        const char *own = describe_height(layout, track, peak_of(layout, track));
        if (!g_str_equal(own, usual))
            text = td_scene_printf(scene, "%s; for %s, %s", text, track->name, own);
    }
    return text;
}

static void draw_several(Layout *layout, const char **names) {
    TdSheet *sheet = layout->sheet;
    const TdTrack *tracks = layout->tracks;
    size_t n_tracks = layout->n_tracks;
    double height = n_tracks <= 4 ? 36 : n_tracks <= 8 ? 24 : 16;
    draw_scale_title(
        sheet, td_scene_printf(sheet->scene, "Each track's height is %s", describe_scales(layout)));
    sheet->y -= 2;
    for (size_t i = 0; i < n_tracks; i++) {
        sheet->y += i ? 3 : 0;
        if (td_scene_text(sheet->scene, td_pen(sheet->body, TD_INK), sheet->left,
                          sheet->y + height / 2, names[i]) > 0)
            td_scene_hover(sheet->scene, tracks[i].name);
        draw_track(layout, &tracks[i], height, layout->stack.n_lanes == 0);
    }
}

void td_draw_tracks(TdSheet *sheet, const TdQuantity *nodes, size_t n_nodes, const TdTrack *tracks,
                    size_t n_tracks) {
    bool alone = !tracks[0].name;
    g_autofree TdValue *values = g_new(TdValue, n_nodes);
    g_autoptr(GHashTable) peaks = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    Layout layout = {
        .sheet = sheet, .tracks = tracks, .n_tracks = n_tracks, .peaks = peaks, .values = values};
    td_stack_init(&layout.stack, nodes, n_nodes, td_shown_level(sheet->options, alone ? 2 : 1));
    survey(&layout);
    double margin = 0;
    if (alone) {
        layout.phases = td_track_phases(tracks, &layout.n_phases);
        TdNumber peak = td_track_height_text(tracks, peak_of(&layout, tracks));
        margin = MAX(td_text_width(TD_SMALL, "100"), td_text_width(TD_SMALL, peak.text));
    }
    g_autofree const char **names = g_new(const char *, n_tracks);
    for (size_t i = 0; !alone && i < n_tracks; i++) {
        names[i] = tracks[i].name;
        margin = CLAMP(td_text_width(sheet->body, names[i]), margin, td_sheet_width(sheet) * 0.28);
    }
    layout.axis.x = sheet->left + margin + 4;
    layout.axis.width = sheet->right - layout.axis.x - 4;

    draw_keys(&layout, tracks->core);
    if (alone) {
        draw_alone(&layout, tracks);
    } else {
        td_sheet_names(sheet, sheet->body, names, NULL, n_tracks, margin);
        draw_several(&layout, names);
    }
    td_draw_axis(sheet, &layout.axis, layout.unit < 1 ? "Time (ms)" : "Time (s)");
    td_stack_deinit(&layout.stack);
}
