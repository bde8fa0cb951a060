#include "base/error.h"
#include "base/notice.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/record/preflight.h"
#include "cli/record/supervise.h"
#include "record/build_ids.h"
#include "record/call_graph.h"
#include "record/output_guard.h"
#include "record/output_name.h"
#include "record/shortfall.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum {
    PERF_FAILED = 255 /* its exit status; others are the program's */
};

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

/* Settles what the user has left open. */
static void complete_options(TdRecordOptions *options, const TdHost *host, GPtrArray *notices) {
    TdCommandOptions *command = &options->command;
    const char *passed = td_passed_call_graph(command);
    if (passed) {
        command->call_graph = passed;
    } else if (!command->call_graph && !td_passes_option(command, "^-g$")) {
        command->call_graph = td_choose_call_graph(command, notices);
        g_ptr_array_add(options->strings, (char *)command->call_graph);
    }
    command->maps_build_ids = host->access != TD_HOST_ASSUMED && td_can_map_build_ids(command);
}

/* Time alone says much, but it is no answer to a request for more. */
static bool do_without_counters(const TdRecordOptions *options, const TdHost *host,
                                const TdPlan *plan, GPtrArray *notices, GError **error) {
    g_autofree char *cause = td_why_no_counters(host, plan);
    if (options->needs_counters)
        return td_fail(
            error, TD_ERROR_UNSUPPORTED,
            "%s cannot be met: %s; use bare metal or enable the virtual PMU, or leave it "
            "out to record time alone",
            options->needs_counters, cause);
    td_notices_add(notices, "no-counters", "Recording time alone: %s.", cause);
    return true;
}

/* A command for another machine is printed in any case, with a notice. */
static bool check_request(const TdRecordOptions *options, const TdHost *host, const TdPlan *plan,
                          GPtrArray *notices, GError **error) {
    g_autofree char *unmet =
        td_unmet_request(plan, options->level_given ? options->plan.level : 0, options->metrics);
    if (unmet && host->access != TD_HOST_ASSUMED)
        return td_fail(error, TD_ERROR_UNSUPPORTED, "%s", unmet);
    if (unmet)
        td_notices_add(notices, "request-unmet", "%s.", unmet);
    return true;
}

/* Leaves `plan` NULL for a recording of time alone. */
static bool make_plan(const TdRecordOptions *options, const TdHost *host, TdPlan **plan,
                      GPtrArray *notices, GError **error) {
    if (options->time_only)
        return true;
    /* A wrong name is a mistake on any machine. */
    g_autoptr(TdPlan) made = td_plan_new(host, &options->plan, error);
    if (!made)
        return false;
    if (!td_plan_counts(host, made))
        return do_without_counters(options, host, made, notices, error);
    *plan = g_steal_pointer(&made);
    return check_request(options, host, *plan, notices, error);
}

static char **build_command(TdRecordOptions *options, const TdHost *host, GError **error) {
    g_autoptr(GPtrArray) notices = td_notices_new();
    g_autoptr(TdPlan) plan = NULL;
    g_autoptr(TdMemoryPlan) memory = NULL;
    if (!make_plan(options, host, &plan, notices, error) ||
        (options->memory && !(memory = td_memory_plan_new(host, plan, notices, error))))
        return NULL;
    if (memory && memory->needs_all_cpus && options->command.pids) {
        g_set_error(error, TD_ERROR, TD_ERROR_UNSUPPORTED,
                    "--memory: before Linux 6.2, IBS can only record all CPUs; use -a for -p");
        return NULL;
    }
    if (options->command.off_cpu && !host->may_count_kernel) {
        g_set_error(error, TD_ERROR, TD_ERROR_UNSUPPORTED,
                    "--off-cpu samples the kernel, which needs kernel.perf_event_paranoid of 1 or "
                    "less; -X --switch-events gives each thread's time asleep without it");
        return NULL;
    }
    complete_options(options, host, notices);
    options->command.all_cpus |= memory && memory->needs_all_cpus;
    TdCommandOptions command = options->command;
    command.memory = memory;
    if (command.costs.sample == 0)
        command.costs = td_measure_costs(host, plan, td_stack_copy_size(&command));
    char **words = td_perf_command(plan, host, &command, notices);
    /* The first rank speaks for the job. */
    const char *rank = options->dry_run ? NULL : td_own_rank();
    for (guint i = 0; i < notices->len && (!rank || g_str_equal(rank, "0")); i++)
        td_print_notice(notices->pdata[i], NULL);
    return words;
}

static bool print_command(TdRecordOptions *options, const TdHost *host, GError **error) {
    const char *pattern = options->command.output;
    g_autofree char *word = NULL;
    if (pattern && strchr(pattern, '%') && !(word = td_output_shell_word(pattern, error)))
        return false;
    if (!word && host->access != TD_HOST_ASSUMED && pattern && !td_check_output(pattern, error))
        return false;
    g_auto(GStrv) words = build_command(options, host, error);
    if (!words)
        return false;
    /* The shell's own expansions must stay out of the quoting. */
    g_autofree char *start =
        td_shell_line((char *[]){words[0], words[1], words[2], word ? NULL : words[3], NULL});
    g_autofree char *rest = td_shell_line(words + 4);
    printf("%s%s%s %s\n", start, word ? " " : "", word ? word : "", rest);
    return true;
}

/* The last -o among perf's own options overrides ours. */
static const char *final_output(const TdCommandOptions *command) {
    const char *output = command->output ? command->output : "perf.data";
    for (char *const *word = command->extra; word && *word; word++) {
        if (g_str_equal(*word, "-o") || g_str_equal(*word, "--output"))
            output = word[1] ? word[1] : output;
        else if (g_str_has_prefix(*word, "--output="))
            output = strchr(*word, '=') + 1;
        else if (g_str_has_prefix(*word, "-o"))
            output = *word + 2;
    }
    return output;
}

/* In nanoseconds; 0 if there is no such file, or it is empty. */
static int64_t time_written(const char *path) {
    struct stat file;
    return stat(path, &file) == 0 && file.st_size > 0
               ? file.st_mtim.tv_sec * 1000000000 + file.st_mtim.tv_nsec
               : 0;
}

/* A rank knows only its own file, so the first stands for the job. */
static void suggest_report(const char *output) {
    const char *rank = td_own_rank();
    if (rank && !g_str_equal(rank, "0"))
        return;
    g_autofree char *line = td_shell_line(
        (char *[]){"tdreport", g_str_equal(output, "perf.data") ? NULL : (char *)output, NULL});
    g_autofree char *text = g_strconcat(line, rank ? " (add the other ranks' files)" : "", NULL);
    td_print_next_command(text);
}

/* perf passes on the program's status, finishes the file on Ctrl-C, and keeps an earlier recording
 * as FILE.old. */
static int run_perf(TdRecordOptions *options, const TdHost *host, GError **error) {
    TdCommandOptions *command = &options->command;
    if (command->output) {
        if (!(command->output = td_expand_output(command->output, error)))
            return EXIT_FAILURE;
        g_ptr_array_add(options->strings, (char *)command->output);
    }
    if (!td_check_output(final_output(command), error) || !td_can_record(options, host))
        return EXIT_FAILURE;
    g_auto(GStrv) words = build_command(options, host, error);
    int64_t earlier = time_written(final_output(command));
    int status = 0;
    if (!words || !td_supervise(words, &status, error))
        return EXIT_FAILURE;
    command->output = final_output(command);
    if (command->maps_build_ids &&
        g_file_test(command->output, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR))
        td_cache_binaries(command);
    int64_t written = time_written(command->output);
    if (written && written != earlier && !(WIFEXITED(status) && WEXITSTATUS(status) == PERF_FAILED))
        suggest_report(command->output);
    return td_pass_on_status(status);
}

int td_record_command(char **argv, GError **error) {
    g_autoptr(TdRecordOptions) options = td_record_options_parse(argv, error);
    if (!options)
        return EXIT_FAILURE;
    g_autoptr(TdHost) host = describe_host(options);
    if (options->dry_run)
        return print_command(options, host, error) ? EXIT_SUCCESS : EXIT_FAILURE;
    return run_perf(options, host, error);
}
