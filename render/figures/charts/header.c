#include "render/figures/charts/header.h"

#include "base/clock.h"
#include "render/common/notices.h"
#include "render/common/numbers.h"
#include "render/common/rows.h"

enum {
    NOTICE_PANEL = 0xfff6e0,
    NOTICE_EDGE = 0xe69f00,
    BADGE_COLOUR = 0x8c2d5c,
    BADGE_HEIGHT = 11,
    MOST_RUNS_NAMED = 4, /* in a caption */
};

/* Gives its width. */
static double draw_badge(TdSheet *sheet, double top) {
    const char *text = sheet->narrow ? "Simulated" : "Simulated counts";
    double width = td_text_width(TD_SMALL_BOLD, text) + 8;
    TdRect rect = {sheet->right - width, top, width, BADGE_HEIGHT};
    td_scene_box(sheet->scene, rect, BADGE_COLOUR, "These counts come from a simulator, not a CPU");
    td_scene_text(sheet->scene, (TdPen){TD_SMALL_BOLD, TD_WHITE, TD_ALIGN_CENTRE},
                  rect.x + width / 2, top + BADGE_HEIGHT / 2.0, text);
    return width;
}

static void draw_title(TdSheet *sheet, bool simulated) {
    TdFont font = {!sheet->page ? sheet->body.size + 2 : sheet->narrow ? 12 : 19, true};
    const char *title = sheet->page || sheet->options->title ? sheet->scene->title : "";
    double top = sheet->y + MAX(font.size * TD_LEADING - BADGE_HEIGHT, 0) / 2 * !!*title;
    double width = td_sheet_width(sheet) - (simulated ? draw_badge(sheet, top) + 6 : 0);
    sheet->y += td_sheet_wrap(sheet, td_pen(font, TD_INK), sheet->left, sheet->y, width, title);
    if (simulated)
        sheet->y = MAX(sheet->y, top + BADGE_HEIGHT);
    if (!sheet->page && (*title || simulated))
        sheet->y += 3;
}

static void add_distinct(GPtrArray *values, const char *value) {
    if (value && !g_ptr_array_find_with_equal_func(values, value, g_str_equal, NULL))
        g_ptr_array_add(values, (char *)value);
}

/* Frees `values`. */
static const char *join(TdSheet *sheet, GPtrArray *values, const char *separator) {
    g_ptr_array_add(values, NULL);
    const char *text = td_scene_take(sheet->scene, g_strjoinv(separator, (GStrv)values->pdata));
    g_ptr_array_unref(values);
    return text;
}

/* Each is "" where unknown. What the runs have in common stands once. */
typedef struct {
    const char *cpu, *model, *method, *filters, *repeats;
    TdNumber samples;
} Facts;

bool td_has_only_timer(const TdReport *report) {
    size_t n_shown = 0;
    for (size_t i = 0; i < report->n_events; i++)
        n_shown += report->events[i].shown;
    return n_shown == 1 && report->n_cores == 1 && report->cores->info->n_quantities == 0 &&
           td_is_clock(report->cores->info->weight_name);
}

static const char *model_text(TdSheet *sheet, const TdBindingInfo *info) {
    if (!info->model_title || info->n_quantities == 0)
        return NULL;
    if (!sheet->page)
        return td_scene_take(sheet->scene, td_model_phrase(info));
    GPtrArray *claims = g_ptr_array_new();
    add_distinct(claims, info->n_nodes ? info->validation : NULL);
    add_distinct(claims, info->proposal);
    const char *claimed = join(sheet, claims, "; ");
    return *claimed ? td_scene_printf(sheet->scene, "%s (%s)", info->model_title, claimed)
                    : info->model_title;
}

static bool filtered_alike(const TdOrigin *origin) {
    for (size_t run = 1; run < origin->n_runs; run++)
        if (g_strcmp0(origin->runs[run].report->filters, origin->runs->report->filters) != 0)
            return false;
    return true;
}

static Facts gather_facts(TdSheet *sheet, const TdOrigin *origin) {
    GPtrArray *cpus = g_ptr_array_new(), *models = g_ptr_array_new();
    GPtrArray *methods = g_ptr_array_new(), *filters = g_ptr_array_new();
    uint64_t samples = 0;
    const char *repeats = "";
    for (size_t run = 0; run < origin->n_runs; run++) {
        const TdReport *report = origin->runs[run].report;
        if (report->cpu)
            add_distinct(cpus, td_scene_take(sheet->scene, td_cpu_title(report)));
        for (size_t core = 0; core < report->n_cores; core++)
            add_distinct(models, model_text(sheet, report->cores[core].info));
        add_distinct(methods, td_has_only_timer(report) ? NULL : report->method);
        if (report->filters)
            add_distinct(filters, filtered_alike(origin)
                                      ? report->filters
                                      : td_scene_printf(sheet->scene, "%s in %s", report->filters,
                                                        origin->runs[run].label));
        if (run > 0 && !td_runs_show_noise(origin->runs, &origin->runs[run]))
            repeats = TD_NOISE_UNKNOWN;
        samples += report->kept_samples;
    }
    return (Facts){join(sheet, cpus, " / "),
                   join(sheet, models, " / "),
                   join(sheet, methods, "; "),
                   join(sheet, filters, "; "),
                   repeats,
                   samples ? td_grouped(samples) : (TdNumber){""}};
}

static void draw_facts(TdSheet *sheet, const TdOrigin *origin, const char *subject) {
    Facts facts = gather_facts(sheet, origin);
    const TdReport *only = origin->n_runs == 1 ? origin->runs->report : NULL;
    GPtrArray *parts = g_ptr_array_new();
    add_distinct(parts, subject);
    if (*facts.samples.text)
        add_distinct(parts, td_scene_printf(sheet->scene, "%s samples", facts.samples.text));
    if (only && only->parallel.elapsed > 0)
        add_distinct(parts, td_scene_printf(sheet->scene, "%s elapsed",
                                            td_duration(only->parallel.elapsed).text));
    if (only && td_has_only_timer(only))
        add_distinct(parts,
                     td_scene_printf(sheet->scene, "%s of CPU time",
                                     td_duration((double)only->cores->total.weight / 1e9).text));
    td_sheet_paragraph(sheet, sheet->body, TD_MUTED, join(sheet, parts, TD_FACT_SEPARATOR));
    sheet->y += 9;

    TdFlow flow = {.sheet = sheet};
    td_flow_fact(&flow, "CPU", sheet->body, facts.cpu);
    td_flow_fact(&flow, "Model", sheet->body, facts.model);
    td_flow_fact(&flow, "Method", sheet->body, facts.method);

    if (only && td_excludes_much(only))
        td_flow_fact(&flow, "Left out of ratios", sheet->body,
                     td_scene_printf(sheet->scene, "%s%% of the time",
                                     td_fixed(only->excluded_share, 1).text));
    td_flow_fact(&flow, "Filters", sheet->body, facts.filters);
    td_flow_fact(&flow, "Repeats", sheet->body, facts.repeats);
    td_flow_end_line(&flow);
    sheet->y -= 2;
}

/* The code comes last, since it is only there to be looked up. */
static void draw_notice(TdSheet *sheet, const TdNotice *notice, const char *runs) {
    double x = sheet->left + 7, width = sheet->right - x - 4;
    const char *text = td_scene_printf(sheet->scene, "%s%s%s [%s]", runs ? runs : "",
                                       runs ? ": " : "", notice->text, notice->code);
    TdRect panel = {sheet->left, sheet->y + 2, td_sheet_width(sheet),
                    td_wrapped_height(TD_SMALL, width, text) + 5};
    td_scene_box(sheet->scene, panel, NOTICE_PANEL, NULL);
    td_scene_box(sheet->scene, (TdRect){panel.x, panel.y, 2, panel.height}, NOTICE_EDGE, NULL);
    td_sheet_wrap(sheet, td_pen(TD_SMALL, TD_INK), x, panel.y + 2.5, width, text);
    sheet->y = panel.y + panel.height;
}

static GArray *gather_notices(const TdOrigin *origin) {
    return td_share_notices(origin->notices, origin->runs, origin->n_runs);
}

static bool is_simulated(const TdOrigin *origin) {
    bool simulated = false;
    for (size_t run = 0; run < origin->n_runs; run++)
        simulated |= origin->runs[run].report->simulated;
    return simulated;
}

void td_draw_header(TdSheet *sheet, const TdOrigin *origin, const char *subtitle) {
    draw_title(sheet, is_simulated(origin));
    if (!sheet->page)
        return;
    draw_facts(sheet, origin, subtitle);
    g_autoptr(GArray) notices = gather_notices(origin);
    for (guint i = 0; !sheet->options->bare && i < notices->len; i++) {
        const TdSharedNotice *shared = &g_array_index(notices, TdSharedNotice, i);
        /* A page of time alone has no gap for a warning to explain. */
        if (origin->n_runs == 1 && td_has_only_timer(origin->runs->report) &&
            g_str_equal(shared->notice->code, "no-topdown-events"))
            td_sheet_note(sheet, shared->notice->text);
        else
            draw_notice(sheet, shared->notice, shared->runs);
    }
}

/* "hydro", "old and new", "12 runs" */
static const char *subject_of(TdSheet *sheet, const TdOrigin *origin) {
    if (origin->n_runs == 1)
        return origin->runs->report->program ? origin->runs->report->program : "the recording";
    if (origin->n_runs > MOST_RUNS_NAMED)
        return td_scene_printf(sheet->scene, "%zu runs", origin->n_runs);
    GString *list = g_string_new(origin->runs->label);
    for (size_t run = 1; run < origin->n_runs; run++)
        g_string_append_printf(list, "%s%s", run + 1 < origin->n_runs ? ", " : " and ",
                               origin->runs[run].label);
    return td_scene_take(sheet->scene, g_string_free(list, false));
}

void td_note_subject(TdSheet *sheet, const TdOrigin *origin, bool any_nodes) {
    /* The second of each is for figures with top-down nodes. */
    static const char *const kinds[][2] = {
        [TD_CHART_REPORT] = {"Profile", "Top-down analysis"},
        [TD_CHART_BREAKDOWN] = {"Profile", "Top-down breakdown"},
        [TD_CHART_FLAME] = {"Flame graph"},
        [TD_CHART_TREE] = {"Metrics", "Top-down hierarchy"},
        [TD_CHART_TIMELINE] = {"Timeline", "Top-down timeline"},
        [TD_CHART_SCALING] = {"Speed-up and use of time",
                              "Speed-up, use of time and top-down breakdown"},
        [TD_CHART_MEMORY] = {"Sampled memory accesses"},
        [TD_CHART_LATENCY] = {"Sampled memory latency"},
    };
    if (!sheet->options->bare)
        return;
    TdChart chart = sheet->options->chart;
    const TdReport *report = origin->runs->report;
    bool compared = origin->n_runs > 1;
    const char *kind = compared && chart == TD_CHART_FLAME
                           ? "Differential flame graph"
                           : kinds[chart][any_nodes && kinds[chart][1]];
    const char *detail = td_chart_is_of_memory(chart) ? ", by level" : "";
    if (!compared && chart == TD_CHART_BREAKDOWN && td_has_rows(report, report->cores))
        detail = td_scene_printf(sheet->scene, ", for its hottest %s", td_row_plural(report->by));
    td_sheet_note(sheet, td_scene_printf(sheet->scene, "%s of %s%s.", kind,
                                         subject_of(sheet, origin), detail));
}

/* A caption is for readers who have never seen our codes, so it gives them as words. It leaves out
 * the two that its other sentences cover. */
static const char *notice_text(TdSheet *sheet, const char *code) {
    if (!sheet->options->bare)
        return code;
    if (g_str_equal(code, "no-topdown-events") || g_str_equal(code, "latency-threshold"))
        return NULL;
    return td_scene_take(sheet->scene, g_strdelimit(g_strdup(code), "-", ' '));
}

void td_note_origin(TdSheet *sheet, const TdOrigin *origin) {
    bool bare = sheet->options->bare;
    if (sheet->page && !bare)
        return;
    g_autoptr(GArray) notices = gather_notices(origin);
    GPtrArray *codes = g_ptr_array_new(), *parts = g_ptr_array_new();
    for (guint i = 0; i < notices->len; i++)
        add_distinct(codes,
                     notice_text(sheet, g_array_index(notices, TdSharedNotice, i).notice->code));
    Facts facts = gather_facts(sheet, origin);
    const char *const texts[][3] = {
        {"", bare && is_simulated(origin) ? "Simulated counts" : "", ""},
        {"", facts.cpu, ""},
        {"", facts.model, ""},
        {"", origin->runs->report->raw ? facts.method : "", ""},
        {"", facts.samples.text, " samples"},
        {"filters: ", facts.filters, ""},
        {"", facts.repeats, ""},
        {bare ? "caveats: " : "notices: ", join(sheet, codes, ", "), ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        if (*texts[i][1])
            add_distinct(parts, td_scene_printf(sheet->scene, "%s%s%s", texts[i][0], texts[i][1],
                                                texts[i][2]));
    const char *note = join(sheet, parts, "; ");
    if (*note)
        td_sheet_note(sheet, td_scene_printf(sheet->scene, "%s.", note));
}

void td_draw_core_title(TdSheet *sheet, const TdCore *core, bool with_samples) {
    const TdBindingInfo *info = core->info;
    GPtrArray *parts = g_ptr_array_new();
    add_distinct(parts, info->pmu);
    add_distinct(parts, info->model_title);
    if (with_samples && core->total.samples > 0)
        add_distinct(parts, td_scene_printf(sheet->scene, "%s samples",
                                            td_grouped(core->total.samples).text));
    TdFont font = {sheet->body.size + (sheet->page ? 4 : 0), true};
    sheet->y += sheet->page ? 20 : 4;
    if (sheet->page)
        td_sheet_rule(sheet, TD_INK, 1.2);
    sheet->y += sheet->page ? 4 : 0;
    td_sheet_paragraph(sheet, font, TD_INK, join(sheet, parts, TD_FACT_SEPARATOR));
    sheet->y += sheet->page ? -8 : 2;
}
