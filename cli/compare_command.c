#include "base/error.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/effects.h"
#include "cli/messages.h"
#include "cli/node_names.h"
#include "cli/request.h"
#include "cli/run_labels.h"
#include "cli/shown_names.h"
#include "profile/view.h"

#include <stdlib.h>

static GPtrArray *choose_labels(const TdRequest *request) {
    if (!request->labels)
        return td_label_runs(request->inputs);
    GPtrArray *labels = g_ptr_array_new_with_free_func(g_free);
    for (char **label = request->labels; *label; label++)
        g_ptr_array_add(labels, td_printable(g_strstrip(*label)));
    return labels;
}

static bool check_request(const TdRequest *request, GError **error) {
    unsigned n_inputs = g_strv_length(request->inputs);
    if (n_inputs < 2)
        return td_fail(error, TD_ERROR_USAGE, "compare needs two or more files");
    if (request->mix || request->report.by == TD_BY_INSTRUCTION)
        return td_fail(error, TD_ERROR_USAGE,
                       "%s is for one run, since instructions do not match between builds; compare "
                       "--by loop or --by line",
                       request->mix ? "--mix" : "--by instruction");
    if (request->labels && g_strv_length(request->labels) != n_inputs)
        return td_fail(error, TD_ERROR_USAGE,
                       "--labels needs one label for each of the %u files, and has %u", n_inputs,
                       g_strv_length(request->labels));
    for (size_t i = 0; i < request->outputs->len; i++) {
        const TdFormat *format = g_array_index(request->outputs, TdOutput, i).format;
        if (!format->write_comparison)
            return td_fail(error, TD_ERROR_USAGE,
                           "a %s file holds one run, and not a comparison; write one for each run",
                           format->extension);
    }
    return true;
}

static TdComparison *compare_inputs(TdRequest *request, GError **error) {
    request->report.model.shared = td_shared_models_new();
    g_autoptr(GPtrArray) profiles = td_load_apart(request, error);
    for (guint i = 0; profiles && i < profiles->len; i++)
        td_profile_choose_view(profiles->pdata[i], &request->load.parts, request->report.raw);
    if (!profiles ||
        !td_resolve_shown_names(request, (TdProfile **)profiles->pdata, profiles->len, error))
        return NULL;
    g_autoptr(GPtrArray) labels = choose_labels(request);
    g_autofree TdComparisonInput *inputs = g_new(TdComparisonInput, labels->len);
    for (size_t i = 0; i < labels->len; i++)
        inputs[i] = (TdComparisonInput){labels->pdata[i], g_ptr_array_steal_index(profiles, 0)};
    return td_comparison_new(inputs, labels->len, &request->report, error);
}

static bool render(const TdComparison *comparison, TdRequest *request, GError **error) {
    if (request->render.chart == TD_CHART_SCALING && !comparison->scales)
        return td_fail(error, TD_ERROR_UNSUPPORTED,
                       "--chart scaling needs whole runs of one program, with different numbers of "
                       "threads or ranks at work");
    for (size_t run = 0; run < comparison->n_runs; run++)
        if (!td_resolve_node_names(comparison->runs[run].report, &request->render, error))
            return false;
    if (!td_check_compared_nodes(comparison, request->render.nodes, error))
        return false;
    for (size_t i = 0; i < request->outputs->len; i++) {
        const TdOutput *output = &g_array_index(request->outputs, TdOutput, i);
        TdRenderOptions options = td_output_options(output, &request->render);
        if (!output->format->write_comparison(comparison, &options, output->content, error))
            return false;
    }
    return true;
}

int td_compare_command(char **argv, GError **error) {
    g_autoptr(TdRequest) request = td_request_parse(argv, TD_REQUEST_COMPARISON, error);
    if (!request || !check_request(request, error))
        return EXIT_FAILURE;
    g_autoptr(TdComparison) comparison = compare_inputs(request, error);
    if (!comparison)
        return EXIT_FAILURE;
    if (!render(comparison, request, error) || !td_write_outputs(request->outputs, error))
        return EXIT_FAILURE;
    td_print_idle_options(request);
    td_print_notices(comparison->notices, comparison->runs, comparison->n_runs);
    return EXIT_SUCCESS;
}
