/* The flame graph of each later run, coloured by how each frame changed from the first run. */
#include "render/common/names.h"
#include "render/common/numbers.h"
#include "render/figures/charts/charts.h"
#include "render/figures/charts/compared.h"
#include "render/figures/parts/flame.h"

#include <math.h>

#define NEW_PAINT(grey) ((TdPaint){0xf8f29b, (grey) ? TD_HATCH_UPRIGHT : TD_HATCH_NONE})

enum {
    N_STEPS = 3,
    MOST_VANISHED_NAMED = 3,
};

/* In percent of the first run. Less is mostly stacks that sampling happened to miss. */
#define LEAST_VANISHED 1.0

/* Where each step of the colour scale begins. */
static const double point_steps[N_STEPS] = {1, 5, 15};
static const double percent_steps[N_STEPS] = {5, 20, 50};

typedef struct {
    TdSheet *sheet;
    const TdComparedCore *core;
    size_t run;
    const TdQuantity *node; /* NULL to compare time */
    int own[2];             /* its index in the first run and in this one */
    const TdFrameChanges *changes;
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

static double time_of(const TdRow *row, const TdRun *run) {
    return (double)row->weight / (double)run->repeats;
}

static TdNumber value_text(const Painter *painter, double value) {
    return painter->node ? td_in_unit(value, painter->node->unit)
                         : td_amount(value, painter->core->cores[0]->info->weight_name, false);
}

static bool is_significant(const Painter *painter, uint32_t frame) {
    const TdComparedCell *cell = td_frame_change(painter->changes, frame);
    if (!cell || !painter->node)
        return cell && cell->weight_significant;
    return cell->changes[painter->node - painter->core->quantities].significant;
}

static TdLook look_of(Painter *painter, uint32_t frame, const TdRow *after) {
    const TdRow *before = td_frame_before(painter->changes, frame);
    TdSheet *sheet = painter->sheet;
    const TdRun *runs = painter->core->runs;
    if (!before) {
        painter->any_new = true;
        return (TdLook){.paint = NEW_PAINT(sheet->scene->grey), .suffix = " new"};
    }
    TdMarks marks = painter->node && !(before->trusted && after->trusted)
                        ? td_row_marks(before) | td_row_marks(after)
                        : 0;
    double from = painter->node ? before->values[painter->own[0]].value : time_of(before, runs);
    double to =
        painter->node ? after->values[painter->own[1]].value : time_of(after, &runs[painter->run]);
    double change = (to - from) * (painter->node ? 1 : 100 / from);

    TdLook look = {.paint = td_doubted_paint(TD_PLAIN_PAINT, marks),
                   .marks = marks,
                   .details =
                       td_scene_printf(sheet->scene, "%s: from %s to %s%s",
                                       painter->node ? painter->node->title : "Time",
                                       value_text(painter, from).text, value_text(painter, to).text,
                                       painter->node ? td_unit_words(painter->node->unit) : "")};

    if (fabs(change) < steps_of(painter)[0] || !is_significant(painter, frame))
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

/* Code that is gone has no width to be drawn with, yet may be the very change. */
static void name_vanished_frames(const Painter *painter) {
    const TdCore *before = painter->core->cores[0];
    g_autoptr(GPtrArray) vanished = td_vanished_frames(painter->changes);
    g_autoptr(GString) names = g_string_new(NULL);
    double sum = 0;
    for (guint i = 0; i < vanished->len; i++) {
        const TdFrame *frame = vanished->pdata[i];
        double share = 100 * (double)frame->weight / (double)MAX(before->total.weight, 1);
        sum += share;
        if (i >= MOST_VANISHED_NAMED || share < LEAST_VANISHED)
            continue;
        g_autofree char *name =
            td_shorten_name(td_core_function_name(before, frame->function), &td_room_in_sentence);
        g_string_append_printf(names, "%s%s (%s%%)", i ? ", " : ", such as ", name,
                               td_fixed(share, 1).text);
    }
    if (sum < LEAST_VANISHED)
        return;
    TdSheet *sheet = painter->sheet;
    const char *text = td_scene_printf(
        sheet->scene, "Not drawn: %s%% of %s is in calls that %s lacks%s.", td_fixed(sum, 1).text,
        painter->core->runs[0].label, painter->core->runs[painter->run].label, names->str);
    if (sheet->options->bare) {
        td_sheet_note(sheet, text);
    } else {
        sheet->y += 2;
        td_sheet_paragraph(sheet, TD_SMALL, TD_INK, text);
    }
}

static void draw_run(TdSheet *sheet, const TdComparedCore *core, size_t run, int node) {
    g_autoptr(TdFrameChanges) changes = td_frame_changes_new(core, run, sheet->options->inverted);
    Painter painter = {sheet, core, run, .changes = changes};
    if (node >= 0) {
        painter.node = &core->quantities[node];
        painter.own[0] = td_core_quantity(core->cores[0], painter.node->id);
        painter.own[1] = td_core_quantity(core->cores[run], painter.node->id);
    }
    g_auto(TdFlame) flame = {0};
    td_flame_init(&flame, sheet, core->cores[run], -1);
    /* The root's change is that of the total, waiting included. */
    flame.looks[0] = look_of(&painter, 0, &core->cores[run]->total);
    for (size_t i = 1; i < flame.tiles->len; i++)
        if (td_flame_has_row(&flame, i))
            flame.looks[i] = look_of(&painter, g_array_index(flame.tiles, TdTile, i).frame,
                                     td_flame_row(&flame, sheet, i));

    td_sheet_paragraph(sheet, sheet->strong, TD_INK,
                       td_scene_printf(sheet->scene, "%s: change from %s to %s, in %s",
                                       node >= 0 ? td_sheet_title(sheet, painter.node) : "Time",
                                       core->runs[0].label, core->runs[run].label,
                                       node >= 0 ? "points" : "percent"));
    sheet->y += 2;
    g_autoptr(GArray) key = scale_key(&painter);
    td_draw_flame_with_key(sheet, &flame, key);
    name_vanished_frames(&painter);
}

bool td_draw_compared_flame(TdSheet *sheet, const TdComparedCore *core, GError **error) {
    int node = td_compared_node(core, &core->total, sheet->options->weight);
    /* A page has room for the last run alone. */
    size_t first = sheet->page ? core->n_runs - 1 : 1;
    for (size_t run = 0; run < core->n_runs; run = MAX(run + 1, first))
        if (!td_check_frames(core->cores[run], error))
            return false;
    if (sheet->options->weight && node < 0)
        return td_fail(error, TD_ERROR_UNSUPPORTED,
                       "--weight needs a top-down node that all runs have, and %s is not one",
                       sheet->options->weight);
    if (node < 0 && !isfinite(core->total.cells[core->n_runs - 1].delta_weight))
        return td_fail(error, TD_ERROR_UNSUPPORTED,
                       "the runs share no top-down node, and their times cannot be compared; "
                       "tdreport compare without -o says why");

    td_sheet_heading(sheet, "Differential flame graph", NULL);
    td_sheet_note(
        sheet,
        td_scene_printf(
            sheet->scene,
            "A frame's width is its time in the later run. It is %s where its change is clear.",
            sheet->scene->grey ? "hatched" : "coloured"));
    for (size_t run = first; run < core->n_runs; run++) {
        sheet->y += run > first ? 10 : 0;
        draw_run(sheet, core, run, node);
    }
    return true;
}
