/* The flame graph of each later run, coloured by how each frame changed from the first run. */
#include "base/index.h"
#include "render/common/numbers.h"
#include "render/figures/charts/charts.h"
#include "render/figures/charts/compared.h"
#include "render/figures/parts/flame.h"

#include <math.h>

#define NEW_PAINT(grey) ((TdPaint){0xf8f29b, (grey) ? TD_HATCH_UPRIGHT : TD_HATCH_NONE})

enum {
    N_STEPS = 3
};

/* Where each step of the colour scale begins. */
static const double point_steps[N_STEPS] = {1, 5, 15};
static const double percent_steps[N_STEPS] = {5, 20, 50};

typedef struct {
    TdSheet *sheet;
    const TdComparedCore *core;
    size_t run;
    const TdQuantity *node; /* NULL to compare time */
    int own[2];             /* its index in the first run and in this one */
    uint32_t *matches;      /* of frames */
    TdIndex functions;      /* the first run's, by this run's */
    bool any_new;
} Painter;

static const double *steps_of(const Painter *painter) {
    return painter->node ? point_steps : percent_steps;
}

static TdPaint step_paint(const TdSheet *sheet, bool grew, int step) {
    static const TdColour colours[2][N_STEPS] = {{0xc6dff0, 0x67a9cf, 0x2166ac},
                                                 {0xfdd4bd, 0xef8a62, 0xb2182b}};
    TdHatch hatch = grew ? TD_HATCH_RISING : TD_HATCH_FALLING;
    return (TdPaint){colours[grew][step], sheet->scene->grey ? hatch : TD_HATCH_NONE};
}

static void match_functions(Painter *painter) {
    size_t n_before = 0, n_after = 0;
    const TdFrame *before = td_core_frames(painter->core->cores[0], &n_before);
    const TdFrame *after = td_core_frames(painter->core->cores[painter->run], &n_after);
    for (size_t i = 1; i < n_after; i++)
        if (painter->matches[i] != TD_NONE)
            td_index_set(&painter->functions, td_pair_key(1, after[i].function),
                         before[painter->matches[i]].function);
}

/* The first run's figures for a block, or NULL. */
static const TdRow *earlier_row(const Painter *painter, const TdBlock *block) {
    const TdCore *before = painter->core->cores[0];
    if (block->kind == TD_BLOCK_ROOT)
        return &before->total;
    if (!painter->sheet->options->inverted) {
        uint32_t frame = painter->matches[block->frame];
        return frame == TD_NONE ? NULL : td_core_frame_row(before, frame);
    }
    size_t n_frames = 0;
    const TdFrame *frames = td_core_frames(painter->core->cores[painter->run], &n_frames);
    uint32_t function =
        td_index_get(&painter->functions, td_pair_key(1, frames[block->frame].function));
    return function == TD_NONE ? NULL : td_core_function(before, function);
}

/* Time for each repeat, with the interval that counting its samples allows. */
static TdValue time_of(const TdRow *row, const TdRun *run) {
    double time = (double)row->weight / (double)run->repeats;
    double noise = 1.96 * time / sqrt((double)MAX(row->samples, 1));
    return (TdValue){time, time - noise, time + noise, false};
}

static TdLook look_of(Painter *painter, const TdRow *before, const TdRow *after) {
    TdSheet *sheet = painter->sheet;
    const TdRun *runs = painter->core->runs;
    if (!before) {
        painter->any_new = true;
        return (TdLook){.paint = NEW_PAINT(sheet->scene->grey), .suffix = " new"};
    }
    TdMarks marks = painter->node ? td_row_marks(before) | td_row_marks(after) : 0;
    TdValue from = painter->node ? before->values[painter->own[0]] : time_of(before, runs);
    TdValue to =
        painter->node ? after->values[painter->own[1]] : time_of(after, &runs[painter->run]);
    double change = (to.value - from.value) * (painter->node ? 1 : 100 / from.value);
    TdUnit unit = painter->node ? painter->node->unit : TD_UNIT_COUNT;
    TdLook look = {.paint = td_doubted_paint(TD_PLAIN_PAINT, marks),
                   .marks = marks,
                   .details =
                       td_scene_printf(sheet->scene, "%s: from %s to %s%s",
                                       painter->node ? painter->node->title : "Time",
                                       td_in_unit(from.value, unit).text,
                                       td_in_unit(to.value, unit).text, td_unit_words(unit))};
    /* With so many frames, only intervals that do not even touch count as a change. */
    if (marks || fabs(change) < steps_of(painter)[0] || !(to.low > from.high || to.high < from.low))
        return look;
    for (int step = 0; step < N_STEPS && fabs(rint(change)) >= steps_of(painter)[step]; step++) {
        look.paint = step_paint(sheet, change > 0, step);
        look.suffix = td_scene_printf(sheet->scene, " %s%s", td_signed(change, 0).text,
                                      painter->node ? "" : "%");
    }
    return look;
}

static GArray *scale_key(const Painter *painter) {
    TdSheet *sheet = painter->sheet;
    GArray *key = td_key_new();
    for (int place = -N_STEPS; place <= N_STEPS; place++) {
        int step = ABS(place) - 1;
        if (place == 0) {
            td_key_add(key, NULL, "No clear change", TD_PLAIN_PAINT);
            continue;
        }
        const double *steps = steps_of(painter);
        double sign = place > 0 ? 1 : -1;
        TdNumber end = td_signed(step + 1 < N_STEPS ? sign * steps[step + 1] : NAN, 0);
        td_key_add(key, NULL,
                   td_scene_printf(sheet->scene, "%s %s%s", td_signed(sign * steps[step], 0).text,
                                   *end.text ? "to " : "or more", end.text),
                   step_paint(sheet, place > 0, step));
    }
    if (painter->any_new)
        td_key_add(key, NULL, "New", NEW_PAINT(sheet->scene->grey));
    return key;
}

static void draw_run(TdSheet *sheet, const TdComparedCore *core, size_t run, int node) {
    g_autofree uint32_t *matches = td_compared_frames(core, run);
    Painter painter = {.sheet = sheet, .core = core, .run = run, .matches = matches};
    if (node >= 0) {
        painter.node = &core->quantities[node];
        painter.own[0] = td_core_quantity(core->cores[0], painter.node->id);
        painter.own[1] = td_core_quantity(core->cores[run], painter.node->id);
    }
    if (sheet->options->inverted)
        match_functions(&painter);
    g_auto(TdFlame) flame = {0};
    td_flame_init(&flame, sheet, core->cores[run], -1);
    for (size_t i = 0; i < flame.blocks->len; i++)
        if (td_flame_has_row(&flame, i))
            flame.looks[i] =
                look_of(&painter, earlier_row(&painter, &g_array_index(flame.blocks, TdBlock, i)),
                        td_flame_row(&flame, sheet, i));
    td_index_clear(&painter.functions);

    td_sheet_paragraph(sheet, sheet->strong, TD_INK,
                       td_scene_printf(sheet->scene, "%s: change from %s to %s, in %s",
                                       node >= 0 ? td_sheet_title(sheet, painter.node) : "Time",
                                       core->runs[0].label, core->runs[run].label,
                                       node >= 0 ? "points" : "percent"));
    sheet->y += 2;
    g_autoptr(GArray) key = scale_key(&painter);
    td_draw_flame_with_key(sheet, &flame, key);
}

bool td_draw_compared_flame(TdSheet *sheet, const TdComparedCore *core, GError **error) {
    int node = td_compared_node(core, &core->total, sheet->options->weight);
    for (size_t run = 0; run < core->n_runs; run++)
        if (!td_check_frames(core->cores[run], error))
            return false;
    if (sheet->options->weight && node < 0)
        return td_fail(error, TD_ERROR_UNSUPPORTED,
                       "--weight needs a top-down node that all runs have, and %s is not one",
                       sheet->options->weight);
    if (node < 0 && !isfinite(core->total.cells[core->n_runs - 1].delta_weight))
        return td_fail(error, TD_ERROR_UNSUPPORTED,
                       "the runs share no top-down node and no measure of time to compare");

    td_sheet_heading(sheet, "Differential flame graph", NULL);
    td_sheet_note(sheet,
                  "A frame's width is its time in the later run, so code that only the first "
                  "run has is not drawn. It is coloured where its two 95% intervals part.");
    /* A page has room for the last run alone. */
    size_t first = sheet->page ? core->n_runs - 1 : 1;
    for (size_t run = first; run < core->n_runs; run++) {
        sheet->y += run > first ? 10 : 0;
        draw_run(sheet, core, run, node);
    }
    return true;
}
