#include "cli/request.h"

#include "base/error.h"
#include "base/text.h"
#include "cli/arguments.h"
#include "cli/help.h"
#include "cli/messages.h"
#include "render/figures/figures.h"

#include <stdio.h>
#include <stdlib.h>

/* The options as typed. */
typedef struct {
    char **inputs, **outputs;
    char *format, *chart, *by, *level, *top, *dpi, *title, *labels;
    gboolean children, raw, inlined, grey, fill, inverted, icicle, sources, version;
} Typed;

static void typed_clear(Typed *typed) {
    g_strfreev(typed->inputs);
    g_strfreev(typed->outputs);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Typed, typed_clear)

/* As file names, which GLib passes through whatever the locale. */
#define WORD(name, letter, place)                                                                  \
    { name, letter, 0, G_OPTION_ARG_FILENAME, place, NULL, NULL }
#define WORDS(name, letter, place)                                                                 \
    { name, letter, 0, G_OPTION_ARG_FILENAME_ARRAY, place, NULL, NULL }
#define FLAG(name, place)                                                                          \
    { name, 0, 0, G_OPTION_ARG_NONE, place, NULL, NULL }

static char **read_options(char **argv, bool comparing, Typed *typed, TdRequest *request,
                           GError **error) {
    TdFilterOptions *filters = &request->load.filters;
    TdSymbolOptions *symbols = &request->load.symbols;
    const GOptionEntry entries[] = {
        WORDS("input", 'i', &typed->inputs),
        WORDS("output", 'o', &typed->outputs),
        WORD("format", 0, &typed->format),
        WORD("by", 0, &typed->by),
        FLAG("children", &typed->children),
        {"no-children", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &typed->children, NULL, NULL},
        FLAG("inline", &typed->inlined),
        WORD("top", 0, &typed->top),
        WORD("level", 0, &typed->level),
        WORD("sort", 0, &request->render.sort),
        FLAG("raw", &typed->raw),
        WORD("comms", 'c', &filters->comms),
        WORD("pid", 0, &filters->pids),
        WORD("tid", 0, &filters->tids),
        WORD("dsos", 'd', &filters->dsos),
        WORD("symbols", 'S', &filters->symbols),
        WORD("cpu", 'C', &filters->cpus),
        WORD("time", 0, &filters->time),
        WORD("model", 0, &request->report.model.model),
        WORDS("set", 0, &request->constants),
        WORD("symfs", 0, &symbols->symfs),
        WORD("buildid-dir", 0, &symbols->buildid_dir),
        WORD("kallsyms", 0, &symbols->kallsyms),
        WORD("vmlinux", 'k', &symbols->vmlinux),
        FLAG("source", &typed->sources),
        WORD("chart", 0, &typed->chart),
        WORD("title", 0, &typed->title),
        FLAG("grey", &typed->grey),
        WORD("width", 0, &request->render.width),
        WORD("dpi", 0, &typed->dpi),
        WORD("weight", 0, &request->render.weight),
        FLAG("fill", &typed->fill),
        FLAG("inverted", &typed->inverted),
        FLAG("icicle", &typed->icicle),
        WORD("function", 0, &request->render.function),
        FLAG("version", &typed->version),
        WORD(comparing ? "labels" : NULL, 0, &typed->labels),
        {0},
    };
    char **words = td_parse_arguments(argv, entries, comparing ? td_compare_help : td_report_help,
                                      false, error);
    for (const GOptionEntry *entry = entries; entry->long_name; entry++)
        if (entry->arg == G_OPTION_ARG_FILENAME)
            g_ptr_array_add(request->strings, *(char **)entry->arg_data);
    return words;
}

static bool read_count(const char *option, const char *text, int *count, GError **error) {
    guint64 value = 0;
    if (text && !g_ascii_string_to_unsigned(text, 10, 1, G_MAXINT, &value, NULL))
        return td_fail(error, TD_ERROR_USAGE, "%s takes a whole number from 1 up, not \"%s\"",
                       option, text);
    *count = (int)value;
    return true;
}

static bool read_presentation(const Typed *typed, TdRequest *request, GError **error) {
    static const char *const charts[] = {"report", "breakdown", "flame", "tree", "timeline", NULL};
    TdRenderOptions *render = &request->render;
    int chart = td_parse_choice("--chart", typed->chart ? typed->chart : charts[0], charts, error);
    if (chart < 0 || !read_count("--level", typed->level, &render->level, error) ||
        !read_count("--top", typed->top, &render->top, error) ||
        !read_count("--dpi", typed->dpi, &render->dpi, error))
        return false;
    render->chart = chart;
    render->fill = typed->fill;
    render->inverted = typed->inverted;
    render->icicle = typed->icicle;
    render->grey = typed->grey;
    render->sources = typed->sources;
    if (typed->title) {
        char *title = td_printable(typed->title);
        g_ptr_array_add(request->strings, title);
        render->title = title;
    }
    return td_check_figure_options(render, error);
}

static bool read_analysis(const Typed *typed, TdRequest *request, GError **error) {
    int by = td_parse_choice("--by", typed->by ? typed->by : td_by_names[0], td_by_names, error);
    request->report.by = by;
    request->report.children = typed->children;
    request->report.raw = typed->raw;
    request->report.model.constants = request->constants;
    request->load.inlined = typed->inlined;
    request->load.filters.any_frame = typed->children;
    request->load.stack_lines = typed->children && (by == TD_BY_FILE || by == TD_BY_LINE);
    request->load.progress = td_show_progress;
    return by >= 0;
}

static bool read_files(const Typed *typed, char **words, TdRequest *request, GError **error) {
    g_autoptr(GStrvBuilder) inputs = g_strv_builder_new();
    for (char **input = typed->inputs; input && *input; input++)
        g_strv_builder_add(inputs, *input);
    for (char **input = words; *input; input++)
        g_strv_builder_add(inputs, *input);
    if (!typed->inputs && !words[0])
        g_strv_builder_add(inputs, "perf.data");
    request->inputs = g_strv_builder_end(inputs);
    request->labels = typed->labels ? g_strsplit(typed->labels, ",", -1) : NULL;

    const char *others[] = {request->report.model.model, request->load.symbols.kallsyms,
                            request->load.symbols.vmlinux};
    g_autoptr(GPtrArray) read = g_ptr_array_new();
    for (char **input = request->inputs; *input; input++)
        g_ptr_array_add(read, *input);
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        if (others[i])
            g_ptr_array_add(read, (char *)others[i]);
    g_ptr_array_add(read, NULL);
    request->outputs = td_plan_outputs(typed->outputs, typed->format, (char **)read->pdata, error);
    return request->outputs != NULL;
}

static bool saves_profile(const GArray *outputs) {
    for (size_t i = 0; i < outputs->len; i++)
        if (!g_array_index(outputs, TdOutput, i).format->write)
            return true;
    return false;
}

/* A saved profile keeps whatever is cheap, and source lines only when they were asked for. */
static void choose_parts(TdRequest *request) {
    TdProfileParts *parts = &request->load.parts;
    TdBy by = request->report.by;
    bool saving = saves_profile(request->outputs);
    bool lines = request->render.sources || (saving && (by == TD_BY_FILE || by == TD_BY_LINE));
    for (TdBy kind = 0; kind < TD_BY_TOTAL; kind++)
        parts->rows[kind] = kind == by || kind == TD_BY_FUNCTION ||
                            (kind == TD_BY_FILE || kind == TD_BY_LINE ? lines : saving);
    parts->stacks = true;
    parts->timeline = request->render.chart == TD_CHART_TIMELINE ||
                      td_outputs_have(request->outputs, TD_FORMAT_TIMELINE);
}

TdRequest *td_request_parse(char **argv, bool comparing, GError **error) {
    g_autoptr(TdRequest) request = g_new0(TdRequest, 1);
    request->strings = g_ptr_array_new_with_free_func(g_free);
    g_auto(Typed) typed = {0};
    g_auto(GStrv) words = read_options(argv, comparing, &typed, request, error);
    if (words && typed.version) {
        puts("tdreport " TD_VERSION);
        exit(EXIT_SUCCESS);
    }
    if (!words || !read_presentation(&typed, request, error) ||
        !read_analysis(&typed, request, error) || !read_files(&typed, words, request, error))
        return NULL;
    choose_parts(request);
    if (td_outputs_have(request->outputs, TD_FORMAT_FIGURE))
        td_figures_warm_up();
    return g_steal_pointer(&request);
}

void td_request_free(TdRequest *request) {
    g_strfreev(request->inputs);
    g_strfreev(request->labels);
    g_strfreev(request->constants);
    g_clear_pointer(&request->outputs, g_array_unref);
    g_ptr_array_unref(request->strings);
    g_free(request);
}
