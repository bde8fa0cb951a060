#include "base/error.h"
#include "cli/commands.h"
#include "cli/effects.h"
#include "cli/messages.h"
#include "cli/request.h"
#include "cli/shown_names.h"
#include "metrics/inputs.h"
#include "profile/view.h"
#include "render/common/listing_words.h"
#include "render/common/rows.h"

#include <stdlib.h>

enum {
    MOST_NAMESAKES = 10, /* overloads, OpenMP regions and the like */
    MOST_INSTRUCTIONS = 300,
};

static TdAnnotation *annotate(const TdReport *report, const TdMachineCode *code,
                              const TdRenderOptions *asked) {
    size_t usual = asked->function ? MOST_NAMESAKES : 1;
    TdAnnotationOptions options = {
        .function = asked->function,
        .most_functions = asked->top ? (size_t)asked->top : usual,
        .most_instructions = MOST_INSTRUCTIONS,
        .loop_verdicts = true,
    };
    return td_annotation_new(report, code, &options);
}

static void notice_unlisted(const GPtrArray *passed_over, GPtrArray *notices) {
    const TdListing *hottest = passed_over->len ? passed_over->pdata[0] : NULL;
    if (!hottest || hottest->function->share < TD_LEAST_NOTICED_SHARE)
        return;
    g_autofree char *text = td_unlisted_text(hottest);
    td_notices_add(notices, "no-instructions", "%s.%s", text,
                   passed_over->len > 1 ? " Nor can others." : "");
}

static void explain_failure(const TdAnnotation *annotation, const char *name, GError **error) {
    if (annotation->passed_over->len > 0) {
        g_autofree char *text = td_unlisted_text(annotation->passed_over->pdata[0]);
        g_set_error_literal(error, TD_ERROR, TD_ERROR_UNSUPPORTED, text);
        return;
    }
    const TdReport *report = annotation->report;
    const TdCore *fullest = report->cores;
    for (size_t i = 1; i < report->n_cores; i++)
        fullest = report->cores[i].n_rows > fullest->n_rows ? &report->cores[i] : fullest;
    /* They tell of missing symbols, and of filters that keep nothing. */
    td_print_notices(report->notices, NULL, 0);
    if (name)
        td_fail_to_find(fullest, name, error);
    else
        g_set_error_literal(error, TD_ERROR, TD_ERROR_UNSUPPORTED,
                            "there are no samples to annotate");
}

static bool render(const TdAnnotation *annotation, const TdRequest *request, GError **error) {
    for (size_t i = 0; i < request->outputs->len; i++) {
        const TdOutput *output = &g_array_index(request->outputs, TdOutput, i);
        TdRenderOptions options = td_output_options(output, &request->render);
        if (!output->format->write_annotation(annotation, &options, output->content, error))
            return false;
    }
    return true;
}

int td_annotate_command(char **argv, GError **error) {
    g_autoptr(TdRequest) request = td_request_parse(argv, TD_REQUEST_ANNOTATION, error);
    g_autoptr(GPtrArray) notices = td_notices_new();
    g_autoptr(TdProfile) profile = request ? td_load_merged(request, notices, error) : NULL;
    if (!profile)
        return EXIT_FAILURE;
    td_profile_choose_view(profile, &request->load.parts, request->report.raw);
    g_autoptr(TdMachineCode) code =
        td_open_inputs_code(profile, request->inputs, &request->load, request->report.raw, error);
    if (!code || !td_resolve_shown_names(request, &profile, 1, error))
        return EXIT_FAILURE;
    g_autoptr(TdReport) report = td_report_new(profile, &request->report, error);
    if (!report)
        return EXIT_FAILURE;
    g_ptr_array_extend_and_steal(report->notices, g_steal_pointer(&notices));
    /* A listing is whole without top-down events, and marks its own blended rows. */
    td_notices_drop(report->notices,
                    (const char *const[]){"no-topdown-events", "unknown-cpu", "blended", NULL});

    g_autoptr(TdAnnotation) annotation = annotate(report, code, &request->render);
    if (annotation->listings->len == 0) {
        explain_failure(annotation, request->render.function, error);
        return EXIT_FAILURE;
    }
    notice_unlisted(annotation->passed_over, report->notices);
    if (!render(annotation, request, error) || !td_write_outputs(request->outputs, error))
        return EXIT_FAILURE;
    td_print_idle_options(request);
    td_print_notices(report->notices, NULL, 0);
    return EXIT_SUCCESS;
}
