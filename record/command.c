#include "record/command.h"

#include "base/notice.h"
#include "record/spelling.h"

#include <string.h>

/* In cycles. A leader's window is shorter, because short windows blend less and only one event
 * interrupts. Copying the stack for DWARF costs about ten times a plain sample. */
enum {
    EVENTS_PERIOD = 2000000,
    /* Level 1 decides the verdict, and gets as many samples however many groups take turns with it.
     */
    LEVEL_1_PERIOD = 540000,
    MOST_TURNS = 3,
    LEADER_PERIOD = 700000,
    DWARF_FACTOR = 8,
    DWARF_CLOCK_RATE = 1999, /* in Hz, for the usual copy; about that of the events */
};

/* Twice the fastest clock, so that a period chosen from it stays clear of throttling. */
static const uint64_t most_cycles_per_second = 12000000000;

static bool wants_call_graph(const TdCommandOptions *options, const char *kind) {
    return options->call_graph && g_str_has_prefix(options->call_graph, kind);
}

bool td_passes_option(const TdCommandOptions *options, const char *pattern) {
    for (char *const *word = options->extra; word && *word; word++)
        if (g_regex_match_simple(pattern, *word, G_REGEX_RAW, 0))
            return true;
    return false;
}

uint64_t td_stack_copy_size(const TdCommandOptions *options) {
    if (!options->call_graph || !wants_call_graph(options, "dwarf"))
        return 0;
    const char *comma = strchr(options->call_graph, ',');
    uint64_t size = comma ? g_ascii_strtoull(comma + 1, NULL, 0) : TD_USUAL_STACK_COPY;
    return CLAMP(size, 1, UINT16_MAX);
}

/* Larger copies are taken less often, so that the file grows no faster. */
static uint64_t usual_copies(const TdCommandOptions *options) {
    return (td_stack_copy_size(options) + TD_USUAL_STACK_COPY - 1) / TD_USUAL_STACK_COPY;
}

static uint64_t cycles_period(uint64_t period, const TdHost *host,
                              const TdCommandOptions *options) {
    if (options->period)
        return options->period;
    period *= MAX(DWARF_FACTOR * usual_copies(options), 1);
    return MAX(period, most_cycles_per_second / host->max_sample_rate);
}

/* Windows on all CPUs must not pass for one task's where they span several. Software events refuse
 * to sample with LBR, and a user-only one never sees a switch. */
static void separate_tasks(GStrvBuilder *words, const TdHost *host, const TdCommandOptions *options,
                           TdGroupStyle *style) {
    style->close_at_switches = host->may_count_kernel && !wants_call_graph(options, "lbr");
    if (!style->close_at_switches)
        g_strv_builder_add(words, "--switch-events");
}

/* How a :S group gets to see every thread. docs/recording.md has the cases. */
static void follow_threads(GStrvBuilder *words, const TdHost *host, const TdCommandOptions *options,
                           TdGroupStyle *style, GPtrArray *notices) {
    if (options->all_cpus) {
        separate_tasks(words, host, options, style);
    } else if (host->inherits_reads) {
        style->inherit = true;
        if (host->access == TD_ACCESS_ASSUMED)
            td_notices_add(notices, "assumed-kernel",
                           "This :S group follows new threads only on Linux 6.12 or later. On an "
                           "older kernel perf refuses it, or records the main thread alone: there, "
                           "add -a or use --method events.");
    } else if (host->may_count_cpus && !options->pids) {
        g_strv_builder_add(words, "-a");
        separate_tasks(words, host, options, style);
        td_notices_add(notices, "system-wide",
                       "This kernel cannot follow new threads with a :S group, so all CPUs are "
                       "recorded. Choose your program in the report with --comms, or record with "
                       "--method events.");
    } else {
        td_notices_add(notices, "threads-missing",
                       "This kernel cannot follow new threads with a :S group, and all CPUs cannot "
                       "be recorded instead: threads and processes that start from now on will be "
                       "missing. Record with --method events to follow them.");
    }
}

static void notice_gaps(const TdCorePlan *core, GPtrArray *notices) {
    if (core->model->coarse)
        td_notices_add(notices, "unknown-cpu",
                       "There is no model for this CPU, so only perf's generic events are "
                       "recorded. Pass the vendor's file with --model for more.");
    if (core->missing->len == 0)
        return;
    g_autoptr(GString) ids = g_string_new(NULL);
    for (size_t i = 0; i < core->missing->len; i++)
        g_string_append_printf(ids, "%s%s", i ? ", " : "", (const char *)core->missing->pdata[i]);
    td_notices_add(notices, "not-recordable",
                   "The report for %s will lack %s: the events cannot be sampled here, or not by "
                   "this method.",
                   core->model->name, ids->str);
}

static void add_groups(GStrvBuilder *words, const TdPlan *plan, const TdHost *host,
                       const TdCommandOptions *options, GPtrArray *notices) {
    TdGroupStyle style = {
        .leader = plan->method == TD_PLAN_LEADER,
        .user_only = !host->may_count_kernel,
        /* A precise address does not match the stack that is copied later, at the interrupt. */
        .precise = plan->method == TD_PLAN_EVENTS && !wants_call_graph(options, "dwarf"),
    };
    style.period = cycles_period(style.leader ? LEADER_PERIOD : EVENTS_PERIOD, host, options);
    if (style.leader)
        follow_threads(words, host, options, &style, notices);
    if (host->access == TD_ACCESS_CLOCK || host->access == TD_ACCESS_NONE)
        td_notices_add(notices, "no-counters",
                       "No hardware counters can be used here, so this command will fail on this "
                       "machine, and it suits no other CPU. Name the target's with --model.");

    for (size_t i = 0; i < plan->cores->len; i++) {
        const TdCorePlan *core = &g_array_index(plan->cores, TdCorePlan, i);
        notice_gaps(core, notices);
        style.leading_period =
            style.leader
                ? style.period
                : cycles_period(LEVEL_1_PERIOD / MIN(core->groups->len, MOST_TURNS), host, options);
        for (size_t j = 0; j < core->groups->len; j++) {
            g_autofree char *group = td_spell_group(core, core->groups->pdata[j], &style);
            g_strv_builder_add_many(words, "-e", group, NULL);
        }
    }
    /* Even one group takes turns where another tool uses the counters. */
    if (style.leader)
        g_strv_builder_add(words, "--running-time");
}

static void add_clock(GStrvBuilder *words, const TdHost *host, const TdCommandOptions *options) {
    g_strv_builder_add_many(words, "-e", host->may_count_kernel ? "cpu-clock" : "cpu-clock:u",
                            NULL);
    if (!usual_copies(options) || td_passes_option(options, "^(-[cF]|--count|--freq)"))
        return;
    g_autofree char *rate =
        g_strdup_printf("%u", (unsigned)(DWARF_CLOCK_RATE / usual_copies(options)));
    g_strv_builder_add_many(words, "-F", rate, NULL);
}

static void add_all(GStrvBuilder *words, char *const *more) {
    for (; more && *more; more++)
        g_strv_builder_add(words, *more);
}

char **td_perf_command(const TdPlan *plan, const TdHost *host, const TdCommandOptions *options,
                       GPtrArray *notices) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, td_perf_program(options), "record", NULL);
    /* Without -o, perf writes to standard output when that is a pipe, as under mpirun. */
    g_strv_builder_add_many(words, "-o", options->output ? options->output : "perf.data", NULL);
    /* Not -g, which a user's perfconfig can turn into something else. */
    if (g_strcmp0(options->call_graph, "none") != 0)
        g_strv_builder_add_many(words, "--call-graph",
                                options->call_graph ? options->call_graph : "fp", NULL);
    if (!host->may_ask_kernel_stacks)
        g_strv_builder_add(words, "--user-callchains");
    if (options->maps_build_ids)
        g_strv_builder_add(words, "--buildid-mmap");
    if (options->all_cpus)
        g_strv_builder_add(words, "-a");
    if (options->pids)
        g_strv_builder_add_many(words, "-p", options->pids, NULL);
    if (plan)
        add_groups(words, plan, host, options, notices);
    else
        add_clock(words, host, options);
    add_all(words, options->extra);
    if (options->workload && options->workload[0])
        g_strv_builder_add(words, "--");
    add_all(words, options->workload);
    return g_strv_builder_end(words);
}

char *td_shell_line(char *const *words) {
    GString *line = g_string_new(NULL);
    for (; *words; words++) {
        bool plain =
            **words &&
            !(*words)[strspn(*words, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=.,:/@%")];
        g_autofree char *quoted = plain ? g_strdup(*words) : g_shell_quote(*words);
        g_string_append_printf(line, "%s%s", line->len ? " " : "", quoted);
    }
    return g_string_free(line, FALSE);
}

char *td_suggest_command(const TdMachine *machine, const char *model) {
    /* As for --dry-run, whose command must be the same. */
    g_autoptr(TdHost) host = td_host_assume(&(TdMachine){.cpuid = machine->cpuid});
    TdPlanOptions planning = {.model = model, .level = TD_DEFAULT_LEVEL};
    g_autoptr(TdPlan) plan = td_plan_new(host, &planning, NULL);
    if (!plan)
        return NULL;
    char *workload[] = {"./app", NULL};
    g_autoptr(GPtrArray) ignored = td_notices_new();
    g_auto(GStrv) words =
        td_perf_command(plan, host, &(TdCommandOptions){.workload = workload}, ignored);
    return td_shell_line(words);
}
