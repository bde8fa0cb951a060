#include "base/error.h"
#include "base/notice.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/record/preflight.h"
#include "record/output_name.h"
#include "record/probe.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static TdHost *describe_host(const TdRecordOptions *options) {
    /* A dry run for a named model is for a job script, and so for some other machine. */
    bool elsewhere = options->dry_run && options->plan.model;
    TdHost *host = elsewhere ? td_host_assume(&(TdMachine){0}) : td_host_detect();
    if (options->smt != TD_SMT_UNKNOWN)
        host->machine.smt = options->smt;
    if (options->watchdog >= 0)
        host->watchdog = options->watchdog;
    return host;
}

static char **build_command(const TdRecordOptions *options, const TdHost *host, const char *output,
                            GError **error) {
    g_autoptr(TdPlan) plan = NULL;
    if (!options->time_only) {
        g_autofree char *probe = host->access == TD_ACCESS_COUNTERS ? td_probe_path() : NULL;
        TdPlanOptions planning = options->plan;
        planning.test = probe ? td_probe_group : NULL;
        planning.test_data = probe;
        if (!(plan = td_plan_new(host, &planning, error)))
            return NULL;
    }
    TdCommandOptions command = options->command;
    command.output = output;
    g_autoptr(GPtrArray) notices = td_notices_new();
    char **words = td_perf_command(plan, host, &command, notices);
    td_print_notices(notices, NULL);
    return words;
}

static bool print_command(const TdRecordOptions *options, const TdHost *host, GError **error) {
    const char *pattern = options->command.output;
    g_autofree char *word = NULL;
    if (pattern && strchr(pattern, '%') && !(word = td_output_shell_word(pattern, error)))
        return false;
    g_auto(GStrv) words = build_command(options, host, pattern, error);
    if (!words)
        return false;
    /* The shell's own expansions must stay out of the quoting. */
    g_autofree char *start =
        td_shell_line((char *[]){words[0], words[1], words[2], word ? NULL : words[3], NULL});
    g_autofree char *rest = td_shell_line(words + 4);
    printf("%s%s%s %s\n", start, word ? " " : "", word ? word : "", rest);
    return true;
}

/* perf takes this process's place. It then passes on the program's status, finishes the file on
 * Ctrl-C, and keeps an earlier recording as FILE.old. */
static bool become_perf(const TdRecordOptions *options, const TdHost *host, GError **error) {
    g_autofree char *output = NULL;
    if (options->command.output && !(output = td_expand_output(options->command.output, error)))
        return false;
    if (!td_can_record(options, host))
        return false;
    g_auto(GStrv) words = build_command(options, host, output, error);
    if (!words)
        return false;
    execvp(words[0], words);
    return td_fail(error, TD_ERROR_SYSTEM, "cannot run %s: %s", words[0], g_strerror(errno));
}

int td_record_command(char **argv, GError **error) {
    g_autoptr(TdRecordOptions) options = td_record_options_parse(argv, error);
    if (!options)
        return EXIT_FAILURE;
    g_autoptr(TdHost) host = describe_host(options);
    bool done =
        options->dry_run ? print_command(options, host, error) : become_perf(options, host, error);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
