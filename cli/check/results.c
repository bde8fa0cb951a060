#include "cli/check/results.h"

#include "base/text.h"
#include "cli/messages.h"
#include "record/shortfall.h"
#include "render/common/wrap.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    NAME_WIDTH = 18,
    LEAST_CELL_WIDTH = 28,
    WIDEST_PARAGRAPH = 100,
    TESTED_SKID = 200, /* the most, in cycles, for which docs/accuracy.md has results */
};

static const char *const remedies[TD_N_RESULTS] = {
    [TD_RESULT_PERF_FAILED] =
        "perf failed, or wrote something other than it was asked for. Install "
        "the perf of the running kernel, or name another with --perf.",
    [TD_RESULT_UNSCHEDULED] =
        "A group never got the counters. Stop other tools that hold them (perf, VTune, LIKWID, a "
        "monitoring agent), try sysctl kernel.nmi_watchdog=0, or record with --counters N.",
    [TD_RESULT_DEAD_EVENTS] =
        "A hypervisor that filters events does this, and so does the model of another CPU. Use "
        "bare metal or an instance with the full PMU, and check --model. Until then, tdreport "
        "record leaves out what needs these events.",
    [TD_RESULT_NO_BREAKDOWN] = "There is no breakdown without all the events of level 1. Reports "
                               "still give time, and IPC if instructions count.",
    [TD_RESULT_NO_MODEL] = "No model gives this CPU a breakdown. Name one that tdreport models "
                           "lists, or a model file, with --model.",
    [TD_RESULT_WITHHELD] =
        "The report marked a kernel, and gave it no verdict. If it is thin, check again with "
        "--seconds 5, and record programs for as much longer. Otherwise stop other work first.",
    [TD_RESULT_IMPOSSIBLE] =
        "The formulas give impossible figures, so the model is not this core's, or the core's "
        "other thread is busy where it cannot be seen, as in a guest. Do not trust this machine's "
        "breakdowns. Name the right model with --model.",
    [TD_RESULT_WRONG_VERDICT] =
        "A kernel got the wrong verdict, so do not trust this machine's breakdowns. Check again "
        "with the machine idle. If it stays, an event is filtered or the model is wrong: check "
        "--model.",
    [TD_RESULT_TOTALS_DIFFER] =
        "Sampling and counting disagree. Check again with the machine idle. If it stays, record by "
        "the method that passed, or with a longer --period.",
    [TD_RESULT_SLOW] =
        "Recording slows programs by too much. Check again with the machine idle. If "
        "it stays, record with --level 1 or a longer --period.",
};

/* Wraps on a terminal alone, so that logs keep one line for each. */
static G_GNUC_PRINTF(2, 3) void print_paragraph(const char *bullet, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *bytes = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *text = td_printable(bytes);
    int columns = MIN(td_terminal_columns(STDOUT_FILENO), WIDEST_PARAGRAPH);
    int indent = (int)strlen(bullet);
    g_autofree char *wrapped =
        columns > 0 ? td_wrap_hanging(text, indent, indent, columns - 1) : NULL;
    printf("%s%s\n", bullet, wrapped ? wrapped : text);
}

static const char *or_unknown(const char *text) {
    return text && *text ? text : "unknown";
}

static void print_machine(const TdMachine *machine) {
    g_autofree char *perf = machine->perf_version && *machine->perf_version
                                ? g_strconcat(", perf ", machine->perf_version, NULL)
                                : g_strdup("");
    print_paragraph("", "%sCPU %s, Linux %s%s", machine->simulated ? "SIMULATED machine: " : "",
                    or_unknown(machine->cpuid), or_unknown(machine->kernel_release), perf);
}

static char *describe(const TdTestOutcome *outcome, TdTest test) {
    static const char *const bare[TD_N_RESULTS] = {
        [TD_RESULT_NOT_IN_MODEL] = "not in this model", [TD_RESULT_PERF_FAILED] = "perf failed",
        [TD_RESULT_UNSCHEDULED] = "a group never ran",  [TD_RESULT_DEAD_EVENTS] = "not recorded",
        [TD_RESULT_NO_BREAKDOWN] = "no breakdown",      [TD_RESULT_NO_MODEL] = "no model",
        [TD_RESULT_IMPOSSIBLE] = "out of range",
    };
    if (outcome->result == TD_RESULT_WITHHELD)
        return g_strdup_printf("no verdict: %s", outcome->subject);
    if (isnan(outcome->figure))
        return g_strdup(bare[outcome->result] ? bare[outcome->result] : "no figures");
    if (test == TD_TEST_GROUPS || test == TD_TEST_EVENTS)
        return g_strdup_printf("%.0f of %u", outcome->figure, outcome->out_of);
    if (test == TD_TEST_TOTALS && outcome->result == TD_RESULT_PASSED)
        return g_strdup_printf("within %.0f%%", fmax(1, ceil(fabs(outcome->figure))));
    if (test == TD_TEST_TOTALS)
        return g_strdup_printf("%s %+.0f%%", outcome->subject, outcome->figure);
    if (test == TD_TEST_OVERHEAD)
        return g_strdup_printf("%.1f%%", outcome->figure);
    if (outcome->result == TD_RESULT_IMPOSSIBLE)
        return g_strdup_printf("level 1 adds to %.0f%%", outcome->figure);
    return g_strdup_printf("%s %.0f%%", outcome->subject, outcome->figure);
}

static char *cell_text(const TdTestOutcome *outcome, TdTest test) {
    g_autofree char *bytes = describe(outcome, test);
    g_autofree char *text = td_printable(bytes);
    const char *status = td_is_failure(outcome->result)        ? "FAIL"
                         : outcome->result == TD_RESULT_PASSED ? "ok"
                                                               : "-";
    return g_strdup_printf("%-4s %s", status, text);
}

static const char *test_name(TdTest test) {
    static const char *const names[TD_N_TESTS] = {
        [TD_TEST_GROUPS] = "groups scheduled",
        [TD_TEST_EVENTS] = "events counted",
        [TD_TEST_TOTALS] = "totals agree",
        [TD_TEST_OVERHEAD] = "overhead",
    };
    return names[test] ? names[test] : td_kernels[test - TD_TEST_KERNELS].name;
}

static void print_table(const TdJudgedCore *core) {
    int width = LEAST_CELL_WIDTH;
    for (TdTest test = 0; test < TD_N_TESTS; test++) {
        g_autofree char *cell = cell_text(&core->outcomes[TD_RUN_EVENTS][test], test);
        width = MAX(width, (int)strlen(cell));
    }
    printf("%-*s%-*s  %s\n", NAME_WIDTH, "--method", width, td_run_names[TD_RUN_EVENTS],
           td_run_names[TD_RUN_LEADER]);
    for (TdTest test = 0; test < TD_N_TESTS; test++) {
        g_autofree char *left = cell_text(&core->outcomes[TD_RUN_EVENTS][test], test);
        g_autofree char *right = cell_text(&core->outcomes[TD_RUN_LEADER][test], test);
        printf("%-*s%-*s  %s\n", NAME_WIDTH, test_name(test), width, left, right);
    }
    const TdSkid *skid = &core->seen->skid;
    printf("%-*s%-4s ", NAME_WIDTH, "skid", "-");
    if (skid->samples)
        printf("%" PRIu64 " cycles; 90%% within %" PRIu64 "\n", skid->median, skid->ninth_decile);
    else
        puts("could not be measured");
}

static bool has_result(const TdJudgedCore *core, TdResult result) {
    for (size_t method = 0; method < TD_N_RUNS; method++)
        for (TdTest test = 0; test < TD_N_TESTS; test++)
            if (core->outcomes[method][test].result == result)
                return true;
    return false;
}

/* What is known of a failure beyond its cell, as a sentence to stand before the remedy. */
static char *particulars(const TdJudgedCore *core, TdResult result) {
    g_autofree char *faults = result == TD_RESULT_DEAD_EVENTS ? td_list_faults(core->dead) : NULL;
    if (faults)
        return g_strconcat(faults, ". ", NULL);
    uint64_t lost = 0, throttles = 0;
    for (size_t method = 0; method < TD_N_RUNS; method++) {
        lost += core->seen->runs[method].lost;
        throttles += core->seen->runs[method].throttles;
    }
    if ((result == TD_RESULT_TOTALS_DIFFER || result == TD_RESULT_WITHHELD) && (lost || throttles))
        return g_strdup_printf("The kernel lost %" PRIu64 " records, and paused sampling %" PRIu64
                               " times; see kernel.perf_event_max_sample_rate. ",
                               lost, throttles);
    return g_strdup("");
}

static void print_core(const TdJudgedCore *core) {
    const TdModel *model = core->model;
    putchar('\n');
    print_paragraph("", "%s%s%s (--model %s)", core->seen->pmu ? core->seen->pmu : "",
                    core->seen->pmu ? ": " : "", model->title ? model->title : model->name,
                    model->name);
    if (core->seen->out_of_reach) {
        print_paragraph("", "Not checked: this process may run on none of these cores.");
        return;
    }
    print_table(core);
    const char *gap = "\n";
    for (TdResult result = 0; result < TD_N_RESULTS; result++) {
        if (!td_is_failure(result) || !has_result(core, result))
            continue;
        g_autofree char *known = particulars(core, result);
        fputs(gap, stdout);
        print_paragraph("* ", "%s%s", known, remedies[result]);
        gap = "";
    }
    if (core->seen->skid.median > TESTED_SKID) {
        fputs(gap, stdout);
        print_paragraph("* ",
                        "The intervals were tested with up to %d cycles of skid. Here, trust those "
                        "of long-running functions and of --children.",
                        TESTED_SKID);
    }
}

void td_print_results(const TdJudgement *judgement, bool has_bundle) {
    print_machine(&judgement->evidence->machine);
    for (size_t i = 0; i < judgement->cores->len; i++)
        print_core(&g_array_index(judgement->cores, TdJudgedCore, i));
    putchar('\n');
    unsigned n_tests = judgement->n_passed + judgement->n_failed;
    if (judgement->cores->len == 0)
        print_paragraph("",
                        "FAILED: this machine has no hardware counters, as is usual in a virtual "
                        "machine. Use bare metal, or enable the virtual PMU. Until then, "
                        "tdreport record records time alone.");
    else if (n_tests == 0)
        print_paragraph("", "FAILED: no core could be checked. Run it on all CPUs.");
    else if (td_check_passes(judgement))
        print_paragraph("", "Passed all %u tests.", n_tests);
    else
        print_paragraph("", "FAILED %u of %u tests.%s", judgement->n_failed, n_tests,
                        has_bundle ? ""
                                   : " For a bug report, tdreport check -o check.json saves the "
                                     "counts, without host or user names.");
}
