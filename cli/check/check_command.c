#include "base/error.h"
#include "check/bundle.h"
#include "check/gather.h"
#include "check/workload.h"
#include "cli/arguments.h"
#include "cli/check/results.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/outputs.h"
#include "cli/record/preflight.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char help[] =
    "tdreport check: test this machine's counters and model on built-in kernels\n"
    "  tdreport check                 about half a minute; status 0 if all pass\n"
    "  tdreport check -o check.json   also save the counts, with no host or user name\n"
    "  tdreport check --replay check.json\n"
    "\n"
    "Usage: tdreport check [options]\n"
    "  -o, --output FILE  save a bundle, as .json\n"
    "  --replay FILE      judge a bundle, and run nothing\n"
    "  --model M          in place of the CPU's own\n"
    "  --seconds S        for each kernel in each of five runs (1)\n"
    "  --perf PROGRAM     the perf to run\n";

static const double usual_seconds = 1, least_seconds = 0.001, most_seconds = 60;

typedef struct {
    char *output, *replay, *model, *seconds, *perf, *workload;
} Typed;

static bool read_options(char **argv, Typed *typed, GPtrArray *strings, GError **error) {
    const GOptionEntry entries[] = {
        TD_WORD("output", 'o', &typed->output),
        TD_WORD("replay", 0, &typed->replay),
        TD_WORD("model", 0, &typed->model),
        TD_WORD("seconds", 0, &typed->seconds),
        TD_WORD("perf", 0, &typed->perf),
        TD_WORD("workload", 0, &typed->workload),
        {0},
    };
    g_auto(GStrv) words = td_parse_arguments(argv, entries, help, false, error);
    td_adopt_words(entries, strings);
    if (words && words[0])
        return td_fail(
            error, TD_ERROR_USAGE,
            "check runs kernels of its own, and takes no %s; a bundle goes after --replay",
            words[0]);
    if (words && typed->replay && (typed->output || typed->seconds || typed->perf))
        return td_fail(error, TD_ERROR_USAGE, "--replay runs nothing, and takes only --model");
    return words != NULL;
}

static bool read_seconds(const char *typed, double *seconds, GError **error) {
    char *end = NULL;
    *seconds = typed ? g_ascii_strtod(typed, &end) : usual_seconds;
    return !typed || (!*end && *seconds >= least_seconds && *seconds <= most_seconds) ||
           td_fail(error, TD_ERROR_USAGE, "--seconds takes a number from %g to %g, not %s",
                   least_seconds, most_seconds, typed);
}

/* Before the runs, so that they are not in vain. Gives no outputs without -o. */
static bool plan_bundle(const Typed *typed, GArray **outputs, GError **error) {
    if (!typed->output)
        return true;
    g_autofree char *lower = g_ascii_strdown(typed->output, -1);
    if (!g_str_has_suffix(lower, ".json"))
        return td_fail(error, TD_ERROR_USAGE, "a bundle is JSON; name it as in -o check.json");
    *outputs = td_plan_outputs((char *[]){typed->output, NULL}, NULL,
                               (char *[]){typed->model, NULL}, error);
    return *outputs != NULL;
}

/* NULL with no error where the cause has been printed. */
static TdEvidence *gather(const Typed *typed, GError **error) {
    TdCheckOptions options = {.perf = typed->perf ? typed->perf : "perf",
                              .model = typed->model,
                              .complain = td_print_error};
    g_autoptr(GArray) outputs = NULL;
    if (!read_seconds(typed->seconds, &options.seconds, error) ||
        !plan_bundle(typed, &outputs, error))
        return NULL;
    g_autoptr(TdHost) host = td_host_detect();
    if (!td_can_run_perf(options.perf, host))
        return NULL;
    if (host->access == TD_HOST_COUNTERS && isatty(STDERR_FILENO))
        fprintf(stderr, "Running the kernels for about %.0f s. Leave the machine idle.\n",
                30 * options.seconds);
    g_autoptr(TdEvidence) evidence = td_gather_evidence(host, &options, error);
    if (evidence && outputs) {
        td_write_bundle(evidence, g_array_index(outputs, TdOutput, 0).content);
        if (!td_write_outputs(outputs, error))
            return NULL;
    }
    return g_steal_pointer(&evidence);
}

static int work(const char *workload, GError **error) {
    g_autofree char *line = td_do_work(workload, error);
    return line && puts(line) >= 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

int td_check_command(char **argv, GError **error) {
    g_autoptr(GPtrArray) strings = g_ptr_array_new_with_free_func(g_free);
    Typed typed = {0};
    if (!read_options(argv, &typed, strings, error))
        return EXIT_FAILURE;
    if (typed.workload)
        return work(typed.workload, error);
    g_autoptr(TdEvidence) evidence =
        typed.replay ? td_read_bundle(typed.replay, error) : gather(&typed, error);
    g_autoptr(TdJudgement) judgement =
        evidence ? td_judge_evidence(evidence, typed.model, error) : NULL;
    if (!judgement)
        return EXIT_FAILURE;
    td_print_results(judgement, typed.output || typed.replay);
    return td_check_passes(judgement) ? EXIT_SUCCESS : EXIT_FAILURE;
}
