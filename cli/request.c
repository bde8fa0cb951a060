#include "cli/request.h"

#include "base/error.h"
#include "base/text.h"
#include "cli/arguments.h"
#include "cli/effects.h"
#include "cli/help.h"
#include "cli/messages.h"
#include "cli/shown_names.h"
#include "metrics/weights.h"
#include "render/figures/figures.h"
#include "render/html/html.h"
#include "symbols/elf/debuginfod.h"

#include <stdio.h>
#include <stdlib.h>

#define DEFAULT_INPUT "perf.data"

enum {
    USUAL_DOWNLOAD_SECONDS = 120
};

/* The options as typed. */
typedef struct {
    char **inputs, **outputs;
    char *format, *chart, *by, *level, *top, *dpi, *title, *labels, *nodes, *download_seconds;
    gboolean children, raw, inlined, grey, fill, inverted, icicle, sources, debuginfod, version,
        mix, ranks, off_cpu, bare, no_whiskers, absolute, no_changes;
} Typed;

static void typed_clear(Typed *typed) {
    g_strfreev(typed->inputs);
    g_strfreev(typed->outputs);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Typed, typed_clear)

static char **read_options(char **argv, Typed *typed, TdRequest *request, GError **error) {
    TdRequestKind kind = request->kind;
    char **filters = request->load.filters.lists;
    TdSymbolOptions *symbols = &request->load.symbols;
    const GOptionEntry entries[] = {
        TD_WORDS("input", 'i', &typed->inputs),
        TD_WORDS("output", 'o', &typed->outputs),
        TD_WORD("format", 0, &typed->format),
        TD_FLAG("quiet", 'q', &td_quiet),
        TD_FLAG("inline", 0, &typed->inlined),
        TD_WORD("top", 0, &typed->top),
        TD_FLAG("raw", 0, &typed->raw),
        TD_WORD("comms", 'c', &filters[TD_FILTER_COMMS]),
        TD_WORD("pid", 0, &filters[TD_FILTER_PIDS]),
        TD_WORD("tid", 0, &filters[TD_FILTER_TIDS]),
        TD_WORD("dsos", 'd', &filters[TD_FILTER_DSOS]),
        TD_WORD("symbols", 'S', &filters[TD_FILTER_SYMBOLS]),
        TD_WORD("cpu", 'C', &filters[TD_FILTER_CPUS]),
        TD_WORD("time", 0, &filters[TD_FILTER_TIME]),
        TD_WORD("model", 0, &request->report.model.model),
        TD_WORDS("rename", 0, &request->renames),
        TD_WORDS("set", 0, &request->constants),
        TD_WORDS("activities", 0, &request->rule_files),
        TD_WORD("symfs", 0, &symbols->symfs),
        TD_WORD("buildid-dir", 0, &symbols->buildid_dir),
        TD_WORD("kallsyms", 0, &symbols->kallsyms),
        TD_WORD("vmlinux", 'k', &symbols->vmlinux),
        TD_FLAG("debuginfod", 0, &typed->debuginfod),
        TD_WORD("debuginfod-timeout", 0, &typed->download_seconds),
        TD_FLAG("source", 0, &typed->sources),
        TD_WORD("title", 0, &typed->title),
        TD_WORD("width", 0, &request->render.width),
        TD_WORD("function", 0, &request->render.function),
        TD_FLAG("version", 0, &typed->version),
        /* A NULL name ends the list: here for annotate, and below for all but compare. */
        TD_WORD(kind != TD_REQUEST_ANNOTATION ? "by" : NULL, 0, &typed->by),
        TD_FLAG("children", 0, &typed->children),
        {"no-children", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &typed->children, NULL, NULL},
        TD_WORD("level", 0, &typed->level),
        TD_WORD("sort", 0, &request->render.sort),
        TD_FLAG("mix", 0, &typed->mix),
        TD_WORD("chart", 0, &typed->chart),
        TD_FLAG("grey", 0, &typed->grey),
        TD_FLAG("bare", 0, &typed->bare),
        TD_FLAG("no-whiskers", 0, &typed->no_whiskers),
        TD_WORD("dpi", 0, &typed->dpi),
        TD_WORD("weight", 0, &request->render.weight),
        TD_FLAG("fill", 0, &typed->fill),
        TD_FLAG("inverted", 0, &typed->inverted),
        TD_FLAG("icicle", 0, &typed->icicle),
        TD_FLAG("ranks", 0, &typed->ranks),
        TD_FLAG("off-cpu", 0, &typed->off_cpu),
        TD_FLAG("absolute", 0, &typed->absolute),
        TD_WORD("nodes", 0, &typed->nodes),
        TD_FLAG("no-changes", 0, &typed->no_changes),
        TD_WORD(kind == TD_REQUEST_COMPARISON ? "labels" : NULL, 0, &typed->labels),
        {0},
    };
    const char *const helps[] = {[TD_REQUEST_REPORT] = td_report_help,
                                 [TD_REQUEST_COMPARISON] = td_compare_help,
                                 [TD_REQUEST_ANNOTATION] = td_annotate_help};
    char **words = td_parse_arguments(argv, entries, helps[kind], false, error);
    td_adopt_words(entries, request->strings);
    request->given = td_given_options(entries);
    return words;
}

static bool read_presentation(const Typed *typed, TdRequest *request, GError **error) {
    static const char *const charts[] = {"report",  "breakdown", "flame",   "tree", "timeline",
                                         "scaling", "memory",    "latency", NULL};
    TdRenderOptions *render = &request->render;
    int chart = td_parse_choice("--chart", typed->chart ? typed->chart : charts[0], charts, error);
    if (chart < 0 || !td_parse_count("--level", typed->level, &render->level, error) ||
        !td_parse_count("--top", typed->top, &render->top, error) ||
        !td_parse_count("--dpi", typed->dpi, &render->dpi, error))
        return false;
    render->chart = chart;
    render->fill = typed->fill;
    render->inverted = typed->inverted;
    render->icicle = typed->icicle;
    render->grey = typed->grey;
    render->bare = typed->bare;
    render->no_whiskers = typed->no_whiskers;
    render->sources = typed->sources;
    if (typed->title) {
        char *title = td_printable(typed->title);
        g_ptr_array_add(request->strings, title);
        render->title = title;
    }
    return td_check_figure_options(render, error);
}

static bool read_comparison(const Typed *typed, TdRequest *request, GError **error) {
    TdRenderOptions *render = &request->render;
    const char *option = typed->absolute                     ? "--absolute"
                         : typed->nodes                      ? "--nodes"
                         : typed->no_changes                 ? "--no-changes"
                         : render->chart == TD_CHART_SCALING ? "--chart scaling"
                                                             : NULL;
    if (option && request->kind != TD_REQUEST_COMPARISON)
        return td_fail(error, TD_ERROR_USAGE, "%s needs several runs; use tdreport compare",
                       option);
    render->absolute = typed->absolute;
    render->no_changes = typed->no_changes;
    render->nodes = typed->nodes ? g_strsplit(typed->nodes, ",", -1) : NULL;
    for (char **id = render->nodes; id && *id; id++)
        g_strstrip(*id);
    return !typed->nodes || *typed->nodes ||
           td_fail(error, TD_ERROR_USAGE,
                   "--nodes needs a list, such as retiring,memory_bound,ipc");
}

static bool read_kind_of_row(const char *word, TdDimension *by, GError **error) {
    const char *names[TD_N_DIMENSIONS + 1] = {NULL};
    TdDimension kinds[TD_N_DIMENSIONS];
    for (TdDimension kind = 0, n_kinds = 0; kind < TD_N_DIMENSIONS; kind++) {
        if (td_dimensions[kind].is_row) {
            names[n_kinds] = td_dimensions[kind].name;
            kinds[n_kinds++] = kind;
        }
    }
    int choice = td_parse_choice("--by", word, names, error);
    if (choice >= 0)
        *by = kinds[choice];
    return choice >= 0;
}

static bool read_analysis(const Typed *typed, TdRequest *request, GError **error) {
    request->report.children = typed->children;
    request->report.raw = typed->raw;
    request->report.sources = typed->sources;
    request->report.model.constants = request->constants;
    request->load.inlined = typed->inlined;
    request->load.filters.any_frame = typed->children;
    request->load.progress = td_show_progress;
    request->mix = typed->mix;
    request->report.merges_are_jobs = typed->ranks;
    request->load.rule_files = request->rule_files;
    request->load.find_time_events = td_find_time_events;
    request->load.off_cpu = typed->off_cpu;
    if (typed->by && !read_kind_of_row(typed->by, &request->report.by, error))
        return false;
    if (request->report.by == TD_BY_INSTRUCTION &&
        (request->render.sort || request->render.chart == TD_CHART_BREAKDOWN))
        return td_fail(
            error, TD_ERROR_USAGE,
            "single instructions have no top-down breakdown to sort by or draw; use --by loop");
    if (request->report.by == TD_BY_DATA && (request->render.sort || typed->mix || typed->children))
        return td_fail(error, TD_ERROR_USAGE,
                       "%s is about code, and not data; leave it or --by data out",
                       typed->mix        ? "--mix"
                       : typed->children ? "--children"
                                         : "--sort");
    return !typed->children || !(typed->mix || request->report.by == TD_BY_INSTRUCTION) ||
           td_fail(error, TD_ERROR_USAGE,
                   "%s is about a row's own instructions; leave out --children",
                   typed->mix ? "--mix" : "--by instruction");
}

/* What --bare takes out of a figure must not be lost. */
static bool lacks_caption(const GArray *outputs) {
    for (size_t i = 0; i < outputs->len; i++) {
        const TdOutput *output = &g_array_index(outputs, TdOutput, i);
        if (!output->path || output->format->write == td_write_caption ||
            output->format->write == td_write_latex_caption)
            return false;
    }
    return td_outputs_have(outputs, TD_FORMAT_FIGURE);
}

static bool read_files(const Typed *typed, char **words, TdRequest *request, GError **error) {
    g_autoptr(GStrvBuilder) inputs = g_strv_builder_new();
    for (char **input = typed->inputs; input && *input; input++)
        g_strv_builder_add(inputs, *input);
    for (char **input = words; *input; input++)
        g_strv_builder_add(inputs, *input);
    if (!typed->inputs && !words[0])
        g_strv_builder_add(inputs, DEFAULT_INPUT);
    request->inputs = g_strv_builder_end(inputs);
    request->labels = typed->labels ? g_strsplit(typed->labels, ",", -1) : NULL;

    const char *others[] = {request->report.model.model, request->load.symbols.kallsyms,
                            request->load.symbols.vmlinux};
    g_autoptr(GPtrArray) read = g_ptr_array_new();
    for (char **input = request->inputs; *input; input++)
        g_ptr_array_add(read, *input);
    for (char **path = request->rule_files; path && *path; path++)
        g_ptr_array_add(read, *path);
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        if (others[i])
            g_ptr_array_add(read, (char *)others[i]);
    g_ptr_array_add(read, NULL);
    request->outputs = td_plan_outputs(typed->outputs, typed->format, (char **)read->pdata, error);
    if (request->outputs && typed->bare && lacks_caption(request->outputs)) {
        g_array_unref(request->outputs);
        request->outputs = td_plan_outputs(typed->outputs, "caption", (char **)read->pdata, error);
    }
    return request->outputs != NULL;
}

static bool read_downloads(const Typed *typed, TdRequest *request, GError **error) {
    static const TdDownloadObserver observer = {td_show_download, td_print_download_failure};
    int seconds = USUAL_DOWNLOAD_SECONDS;
    if (!td_parse_count("--debuginfod-timeout", typed->download_seconds, &seconds, error))
        return false;
    if (!typed->debuginfod)
        return !typed->download_seconds ||
               td_fail(error, TD_ERROR_USAGE, "--debuginfod-timeout needs --debuginfod");
    request->load.symbols.debuginfod = td_debuginfod_new(seconds, &observer, error);
    return request->load.symbols.debuginfod != NULL;
}

bool td_request_shows_listings(const TdRequest *request) {
    return td_outputs_have(request->outputs, TD_FORMAT_LISTINGS) &&
           request->report.by != TD_BY_DATA &&
           td_dimensions[request->report.by].fields & TD_LABEL_SYMBOL;
}

static TdNeeds gather_needs(const TdRequest *request) {
    TdNeeds needs = {
        .by = request->report.by,
        .children = request->report.children,
        .instructions = request->mix ||
                        (request->kind == TD_REQUEST_REPORT && td_request_shows_listings(request)),
        .raw = request->report.raw,
        .lines = request->render.sources,
        .timeline = request->render.chart == TD_CHART_TIMELINE ||
                    td_outputs_have(request->outputs, TD_FORMAT_TIMELINE),
        .ranges = td_outputs_have(request->outputs, TD_FORMAT_TIMELINE) &&
                  !(request->kind == TD_REQUEST_COMPARISON && !request->labels &&
                    g_strv_length(request->inputs) > TD_MOST_RUNS_WITH_RANGES),
    };
    for (size_t i = 0; i < request->outputs->len; i++) {
        const TdFormat *format = g_array_index(request->outputs, TdOutput, i).format;
        needs.stacks = MAX(needs.stacks, format->stacks);
        needs.saving |= !format->write;
    }
    return needs;
}

/* Lines are looked up later, for the listed functions alone. */
static bool plan_annotation(TdRequest *request, GError **error) {
    for (size_t i = 0; i < request->outputs->len; i++)
        if (!td_check_format_annotates(g_array_index(request->outputs, TdOutput, i).format, error))
            return false;
    request->report.sources = true;
    TdNeeds needs = {
        .by = TD_BY_TOTAL, .instructions = true, .loop_verdicts = true, .raw = request->report.raw};
    request->load.parts = td_choose_parts(&needs);
    return true;
}

static bool plan_report(TdRequest *request, GError **error) {
    TdNeeds needs = gather_needs(request);
    if (request->load.off_cpu && (needs.by != TD_BY_FUNCTION || needs.saving || request->mix))
        return td_fail(error, TD_ERROR_USAGE,
                       "--off-cpu shows functions and their stacks, and goes with no --by, "
                       "--mix or .tdp; a saved profile keeps the sleeps anyway");
    request->load.parts = td_choose_parts(&needs);
    for (size_t i = 0; i < request->outputs->len; i++) {
        const TdFormat *format = g_array_index(request->outputs, TdOutput, i).format;
        request->report.shows_stacks |= format->write && format->stacks == TD_STACKS_SHOWN;
    }
    if (td_outputs_have(request->outputs, TD_FORMAT_FIGURE))
        td_figures_warm_up();
    return true;
}

static bool check_default_input(const Typed *typed, char **words, TdRequestKind kind,
                                GError **error) {
    return typed->inputs || words[0] || kind == TD_REQUEST_COMPARISON ||
           g_file_test(DEFAULT_INPUT, G_FILE_TEST_EXISTS) ||
           td_fail(error, TD_ERROR_SYSTEM,
                   "there is no " DEFAULT_INPUT " here; name a recording, or make one with "
                   "tdreport record -- ./app");
}

TdRequest *td_request_parse(char **argv, TdRequestKind kind, GError **error) {
    g_autoptr(TdRequest) request = g_new0(TdRequest, 1);
    request->kind = kind;
    request->strings = g_ptr_array_new_with_free_func(g_free);
    g_auto(Typed) typed = {0};
    g_auto(GStrv) words = read_options(argv, &typed, request, error);
    if (words && typed.version) {
        puts("tdreport " TD_VERSION);
        exit(EXIT_SUCCESS);
    }
    if (!words || !read_presentation(&typed, request, error) ||
        !read_comparison(&typed, request, error) || !read_analysis(&typed, request, error) ||
        !read_files(&typed, words, request, error) || !read_downloads(&typed, request, error) ||
        !td_read_renames(request, error) ||
        !(kind == TD_REQUEST_ANNOTATION ? plan_annotation : plan_report)(request, error) ||
        !check_default_input(&typed, words, kind, error))
        return NULL;
    return g_steal_pointer(&request);
}

void td_request_free(TdRequest *request) {
    td_debuginfod_free(request->load.symbols.debuginfod);
    g_clear_pointer(&request->report.model.shared, g_hash_table_unref);
    g_strfreev(request->inputs);
    g_strfreev(request->labels);
    g_strfreev(request->render.nodes);
    g_strfreev(request->renames);
    g_strfreev(request->constants);
    g_strfreev(request->rule_files);
    g_clear_pointer(&request->outputs, g_array_unref);
    g_ptr_array_unref(request->given);
    g_ptr_array_unref(request->strings);
    g_free(request);
}
