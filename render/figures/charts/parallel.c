/* Where the workers' time went, in one run and as workers are added. */
#include "render/common/parallel_words.h"
#include "render/document/parallel_tables.h"
#include "render/figures/charts/charts.h"
#include "render/figures/parts/bars.h"

#include <math.h>

enum {
    MARKER = 4,
    LEAST_TICK_GAP = 4,
    LEAST_WIDTH_FOR_BOTH = 480,
};

static void set_values(TdValue *values, const double *parts, size_t n_parts) {
    for (size_t i = 0; i < TD_N_SCALING_PARTS; i++)
        values[i] = (TdValue){i < n_parts && parts[i] >= 0.05 ? parts[i] : NAN, NAN, NAN, false};
}

static void draw_efficiency(TdFlow *flow, const char *label, double value, double mpi,
                            double threads) {
    TdSheet *sheet = flow->sheet;
    if (!isnan(mpi))
        label = td_scene_printf(sheet->scene, "%s (MPI %s%% × threads %s%%)", label,
                                td_fixed(mpi, 0).text, td_fixed(threads, 0).text);
    if (!isnan(value))
        td_flow_fact(flow, label, (TdFont){sheet->body.size + 4, true},
                     td_scene_printf(sheet->scene, "%s%%", td_fixed(value, 1).text));
}

static void draw_efficiencies(TdSheet *sheet, const TdParallel *parallel) {
    TdEfficiency whole = parallel->whole, mpi = parallel->mpi, threads = parallel->thread;
    TdFlow flow = {.sheet = sheet};
    draw_efficiency(&flow, "Parallel efficiency", whole.parallel, mpi.parallel, threads.parallel);
    draw_efficiency(&flow, "Load balance", whole.load_balance, mpi.load_balance,
                    threads.load_balance);
    draw_efficiency(&flow, "Communication efficiency", whole.communication, mpi.communication,
                    threads.communication);
    td_flow_fact(&flow, "Busy CPUs", (TdFont){sheet->body.size + 4, true},
                 td_scene_keep(sheet->scene, td_fixed(parallel->busy_cpus, 2).text));
    td_flow_end_line(&flow);
    if (!isnan(whole.parallel))
        td_sheet_note(
            sheet,
            td_scene_printf(sheet->scene,
                            "Efficiencies follow POP (Performance Optimisation and Productivity); "
                            "sampling leaves them uncertain by %s points.",
                            td_fixed(fmax(parallel->margin, 0.1), 1).text));
    if (td_caveat_text(parallel))
        td_sheet_note(sheet, td_caveat_text(parallel));
    if (td_off_cpu_text(parallel))
        td_sheet_note(sheet, td_off_cpu_text(parallel));
}

void td_draw_parallel(TdSheet *sheet, const TdReport *report) {
    const TdParallel *parallel = &report->parallel;
    if (!td_shows_parallel(report))
        return;
    bool of_workers = td_is_parallel(parallel) && !isnan(parallel->whole.parallel);
    double parts[TD_N_SCALING_PARTS] = {0};
    td_share_out_time(parallel, parts);
    TdValue values[TD_N_SCALING_PARTS];
    set_values(values, of_workers ? parts : parallel->activities,
               of_workers ? TD_N_SCALING_PARTS : TD_N_ACTIVITIES);
    g_autofree char *workers = td_workers_text(parallel);
    td_sheet_heading(sheet, "Work and waiting",
                     of_workers
                         ? td_scene_printf(sheet->scene, "%% of the elapsed time of %s", workers)
                         : "% of CPU time");
    g_auto(TdStack) stack = {0};
    td_stack_init(&stack, td_time_parts, TD_N_SCALING_PARTS, 1);
    td_stack_split(&stack, values);
    td_stack_draw_key(&stack, sheet, NULL);
    TdRect rect = {sheet->left, sheet->y, td_sheet_width(sheet), sheet->narrow ? 12 : 16};
    td_stack_draw(&stack, sheet, rect, values, 0, TD_WHOLE_PROGRAM, TD_STACK_NUMBERED);
    sheet->y += rect.height + 6;
    if (td_is_parallel(parallel))
        draw_efficiencies(sheet, parallel);
}

/* Both axes are logarithmic, since workers are mostly doubled. */
typedef struct {
    TdRect rect;
    double least_workers, most_workers, least_speedup, most_speedup;
} Plot;

static double workers_of(const TdRun *run) {
    return (double)run->report->parallel.workers;
}

static double plot_x(const Plot *plot, double workers) {
    return plot->rect.x + plot->rect.width * log(workers / plot->least_workers) /
                              log(plot->most_workers / plot->least_workers);
}

static double plot_y(const Plot *plot, double speedup) {
    return plot->rect.y + plot->rect.height * log(plot->most_speedup / speedup) /
                              log(plot->most_speedup / plot->least_speedup);
}

static void draw_speedup_grid(TdSheet *sheet, const Plot *plot) {
    int lowest = (int)lround(log2(plot->least_speedup)),
        highest = (int)lround(log2(plot->most_speedup));
    int step = (int)ceil((highest - lowest) * (TD_SMALL_SIZE + LEAST_TICK_GAP) / plot->rect.height);
    for (int power = lowest; power <= highest; power += step) {
        double y = plot_y(plot, exp2(power));
        td_scene_box(sheet->scene, (TdRect){plot->rect.x, y - 0.2, plot->rect.width, 0.4}, TD_RULE,
                     NULL);
        td_scene_text(sheet->scene, (TdPen){TD_SMALL, TD_MUTED, TD_ALIGN_RIGHT},
                      plot->rect.x - MARKER - 1, y,
                      power < 0 ? td_scene_printf(sheet->scene, "1/%.0f", exp2(-power))
                                : td_scene_printf(sheet->scene, "%.0f", exp2(power)));
    }
}

static int by_workers(const void *a, const void *b) {
    return TD_COMPARE(workers_of(*(const TdRun *const *)a), workers_of(*(const TdRun *const *)b));
}

static void draw_points(TdSheet *sheet, const Plot *plot, const GPtrArray *runs) {
    double free_from = -INFINITY, bottom = plot->rect.y + plot->rect.height;
    for (size_t i = 1; i < runs->len; i++) {
        const TdRun *from = runs->pdata[i - 1], *to = runs->pdata[i];
        td_scene_line(sheet->scene,
                      (TdLine){plot_x(plot, workers_of(from)), plot_y(plot, from->scaling.speedup),
                               plot_x(plot, workers_of(to)), plot_y(plot, to->scaling.speedup)},
                      TD_INK, 1);
    }
    for (size_t i = 0; i < runs->len; i++) {
        const TdRun *run = runs->pdata[i];
        double x = plot_x(plot, workers_of(run)), y = plot_y(plot, run->scaling.speedup);
        td_scene_box(sheet->scene, (TdRect){x - MARKER / 2.0, y - MARKER / 2.0, MARKER, MARKER},
                     TD_INK,
                     td_scene_printf(sheet->scene, "%s: %s, a speed-up of %s", run->label,
                                     td_duration(run->report->parallel.elapsed).text,
                                     td_fixed(run->scaling.speedup, 2).text));
        const char *tick =
            td_scene_keep(sheet->scene, td_grouped(run->report->parallel.workers).text);
        double half = td_text_width(TD_SMALL, tick) / 2;
        if (x - half < free_from)
            continue;
        td_scene_text(sheet->scene, (TdPen){TD_SMALL, TD_MUTED, TD_ALIGN_CENTRE}, x, bottom + 8,
                      tick);
        free_from = x + half + LEAST_TICK_GAP;
    }
}

static void draw_speedups(TdSheet *sheet, const TdComparison *comparison) {
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    double first = workers_of(comparison->runs);
    Plot plot = {
        .least_workers = first, .most_workers = first, .least_speedup = 1, .most_speedup = 1};
    for (TdRun *run = comparison->runs; run < comparison->runs + comparison->n_runs; run++) {
        g_ptr_array_add(runs, run);
        double ideal = workers_of(run) / first;
        plot.least_workers = fmin(plot.least_workers, workers_of(run));
        plot.most_workers = fmax(plot.most_workers, workers_of(run));
        plot.least_speedup =
            fmin(plot.least_speedup, exp2(floor(log2(fmin(ideal, run->scaling.speedup)))));
        plot.most_speedup =
            fmax(plot.most_speedup, exp2(ceil(log2(fmax(ideal, run->scaling.speedup)))));
    }
    g_ptr_array_sort(runs, by_workers);
    td_sheet_paragraph(
        sheet, TD_SMALL, TD_MUTED,
        td_sheet_cut(sheet, TD_SMALL,
                     td_scene_printf(sheet->scene, "Speed-up over %s; the grey line is ideal",
                                     comparison->runs->label),
                     td_sheet_width(sheet)));
    double left = sheet->left + 24;
    plot.rect = (TdRect){left, sheet->y + 7, sheet->right - 14 - left, 80};
    draw_speedup_grid(sheet, &plot);
    td_scene_line(
        sheet->scene,
        (TdLine){plot_x(&plot, plot.least_workers), plot_y(&plot, plot.least_workers / first),
                 plot_x(&plot, plot.most_workers), plot_y(&plot, plot.most_workers / first)},
        TD_TIME_COLOUR, 0.6);
    draw_points(sheet, &plot, runs);
    sheet->y = plot.rect.y + plot.rect.height + 17;
    td_scene_text(sheet->scene, (TdPen){TD_SMALL, TD_MUTED, TD_ALIGN_CENTRE},
                  plot.rect.x + plot.rect.width / 2, sheet->y, "Workers");
    sheet->y += 11;
}

static void draw_parts(TdSheet *sheet, const TdComparison *comparison) {
    g_autoptr(GArray) bars = g_array_new(false, false, sizeof(TdBar));
    g_autofree TdValue *values = g_new(TdValue, comparison->n_runs * TD_N_SCALING_PARTS);
    for (size_t run = 0; run < comparison->n_runs; run++) {
        const TdScaling *scaling = &comparison->runs[run].scaling;
        TdBar bar = {
            .name = comparison->runs[run].label,
            .values = values + run * TD_N_SCALING_PARTS,
            .time = NAN,
            .cells = {
                td_sheet_marked(
                    sheet, td_scene_keep(sheet->scene, td_fixed(scaling->speedup, 2).text),
                    (TdMarks)(run > 0 && !scaling->significant) << TD_MARK_INSIGNIFICANT),
                td_scene_printf(sheet->scene, "%s%%", td_fixed(scaling->efficiency, 0).text),
                td_scene_keep(sheet->scene,
                              td_duration(comparison->runs[run].report->parallel.elapsed).text)}};
        set_values(values + run * TD_N_SCALING_PARTS, scaling->parts, TD_N_SCALING_PARTS);
        g_array_append_val(bars, bar);
        if (td_caveat_text(&comparison->runs[run].report->parallel))
            td_sheet_note(sheet, td_caveat_text(&comparison->runs[run].report->parallel));
    }
    td_draw_bars(sheet, &(TdBarChart){.nodes = td_time_parts,
                                      .n_nodes = TD_N_SCALING_PARTS,
                                      .level = 1,
                                      .name_heading = "Run",
                                      .headings = {"Speed-up", "Efficiency", "Elapsed"},
                                      .axis_title = "% of workers times elapsed time",
                                      .bars = bars});
}

void td_draw_scaling(TdSheet *sheet, const TdComparison *comparison) {
    td_sheet_heading(sheet, "Speed-up, and where the rest went", NULL);
    /* Across a paper's page they stand side by side, and take half the height. */
    bool beside = td_sheet_width(sheet) >= LEAST_WIDTH_FOR_BOTH;
    double left = sheet->left, right = sheet->right, top = sheet->y;
    sheet->right = beside ? left + (right - left) * 0.38 : right;
    draw_speedups(sheet, comparison);
    double bottom = sheet->y;
    if (beside) {
        sheet->left = sheet->right + 6;
        sheet->y = top;
    }
    sheet->right = right;
    draw_parts(sheet, comparison);
    sheet->left = left;
    sheet->y = MAX(sheet->y, bottom);
}

bool td_draw_scaled_breakdown(TdSheet *sheet, const TdComparedCore *core, GError **error) {
    sheet->y += core->n_nodes ? 6 : 0;
    return core->n_nodes == 0 || td_draw_compared_breakdown(sheet, core, error);
}
