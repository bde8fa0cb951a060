#include "record/command.h"

#include "base/notice.h"
#include "record/shortfall.h"
#include "record/spelling.h"

#include <string.h>

/* From here on a user should know why there are fewer samples. */
static const double notable_stretch = 2;

static bool wants_call_graph(const TdCommandOptions *options, const char *kind) {
    return options->call_graph && g_str_has_prefix(options->call_graph, kind);
}

bool td_passes_option(const TdCommandOptions *options, const char *pattern) {
    for (char *const *word = options->extra; word && *word; word++)
        if (g_regex_match_simple(pattern, *word, G_REGEX_RAW, 0))
            return true;
    return false;
}

const char *td_passed_call_graph(const TdCommandOptions *options) {
    const char *value = NULL;
    for (char *const *word = options->extra; word && *word; word++)
        if (g_str_has_prefix(*word, "--call-graph"))
            value = strchr(*word, '=') ? strchr(*word, '=') + 1 : word[1];
    return value;
}

uint64_t td_stack_copy_size(const TdCommandOptions *options) {
    if (!wants_call_graph(options, "dwarf"))
        return 0;
    const char *comma = strchr(options->call_graph, ',');
    uint64_t size = comma ? g_ascii_strtoull(comma + 1, NULL, 0) : TD_USUAL_STACK_COPY;
    return CLAMP(size, 1, UINT16_MAX);
}

static TdSamplingChoice sampling_choice(const TdCommandOptions *options) {
    return (TdSamplingChoice){options->period, td_stack_copy_size(options), options->memory != NULL,
                              options->costs};
}

static bool counts_handler(const TdPlan *plan, const TdHost *host) {
    return host->access == TD_HOST_ASSUMED
               ? td_plan_core(plan, 0)->model->quirk == TD_QUIRK_COUNTS_HANDLER
               : host->counts_handler;
}

bool td_counts_user_only(const TdPlan *plan, const TdHost *host, const TdCommandOptions *options) {
    return !host->may_count_kernel || options->scope == TD_COUNT_USER ||
           (plan && options->scope == TD_COUNT_BEST && counts_handler(plan, host));
}

/* Windows on all CPUs must not pass for one task's where they span several. Software events refuse
 * to sample with LBR, and a user-only one never sees a switch. */
static void separate_tasks(GStrvBuilder *words, const TdCommandOptions *options,
                           TdGroupStyle *style) {
    style->close_at_switches = !style->user_only && !wants_call_graph(options, "lbr");
    if (!style->close_at_switches)
        g_strv_builder_add(words, "--switch-events");
}

/* How a :S group gets to see every thread. docs/recording.md has the cases. */
static void follow_threads(GStrvBuilder *words, const TdHost *host, const TdCommandOptions *options,
                           TdGroupStyle *style, GPtrArray *notices) {
    if (options->all_cpus) {
        separate_tasks(words, options, style);
    } else if (host->inherits_reads) {
        style->inherit = true;
        if (host->access == TD_HOST_ASSUMED)
            td_notices_add(notices, "assumed-kernel",
                           "This :S group follows new threads only from Linux 6.12. On an older "
                           "kernel, add -a or use --method events.");
    } else if (host->may_count_cpus && !options->pids) {
        g_strv_builder_add(words, "-a");
        separate_tasks(words, options, style);
        td_notices_add(notices, "system-wide",
                       "This kernel's :S groups cannot follow new threads, so all CPUs are "
                       "recorded. Report with --comms.");
    } else {
        td_notices_add(notices, "threads-missing",
                       "This kernel's :S groups cannot follow new threads or processes, which will "
                       "be missing. Use --method events.");
    }
}

static void notice_overhead(const TdPeriods *periods, const TdCommandOptions *options,
                            GPtrArray *notices) {
    if (periods->overhead > TD_MOST_OVERHEAD && periods->turn_overhead > TD_OVERHEAD_AIM)
        td_notices_add(notices, "overhead",
                       "Groups are slow to take turns here, so the program will run about %.0f%% "
                       "slower. --level 1 has fewer.",
                       100 * periods->overhead);
    else if (periods->overhead > TD_MOST_OVERHEAD)
        td_notices_add(notices, "overhead",
                       "At this period the program will run about %.0f%% slower. Without --period, "
                       "one is chosen that costs %.0f%%.",
                       100 * periods->overhead, 100 * TD_OVERHEAD_AIM);
    else if (periods->stretch >= notable_stretch)
        td_notices_add(notices, "overhead",
                       "A sample costs %.0f µs here, so periods are %.0f times the usual, for a "
                       "slowdown of about %.0f%%. Record for longer.",
                       options->costs.sample / 1000, periods->stretch, 100 * periods->overhead);
}

static void add_groups(GStrvBuilder *words, const TdPlan *plan, const TdHost *host,
                       const TdCommandOptions *options, GPtrArray *notices) {
    bool leader = plan->method == TD_PLAN_LEADER;
    TdGroupStyle style = {
        .user_only = td_counts_user_only(plan, host, options),
        /* A precise address does not match the stack that is copied later, at the interrupt. */
        .precise = !leader && !wants_call_graph(options, "dwarf"),
    };
    if (leader)
        follow_threads(words, host, options, &style, notices);
    if (style.user_only && host->may_count_kernel && options->scope == TD_COUNT_BEST)
        td_notices_add(notices, "user-only",
                       "This CPU would count the work of taking samples as the program's, so the "
                       "kernel is left out. --kernel on includes it.");
    td_notice_shortfall(plan, notices);

    TdSamplingChoice choice = sampling_choice(options);
    double stretch = 1;
    for (size_t i = 0; i < plan->cores->len; i++) {
        const TdCorePlan *core = td_plan_core(plan, i);
        style.periods = td_choose_periods(host, core, plan->method, &choice);
        stretch = MAX(stretch, style.periods.stretch);
        if (!td_notices_have(notices, "overhead"))
            notice_overhead(&style.periods, options, notices);
        for (size_t j = 0; j < core->groups->len; j++) {
            g_autofree char *group = td_spell_group(core, core->groups->pdata[j], &style);
            g_strv_builder_add_many(words, "-e", group, NULL);
        }
    }
    /* Even one group takes turns where another tool uses the counters. */
    if (leader)
        g_strv_builder_add(words, "--running-time");
    if (options->memory)
        td_spell_memory(words, options->memory,
                        &(TdMemoryStyle){options->least_latency, stretch, style.user_only,
                                         wants_call_graph(options, "dwarf")});
}

static void add_clock(GStrvBuilder *words, const TdHost *host, const TdCommandOptions *options) {
    g_strv_builder_add_many(
        words, "-e", td_counts_user_only(NULL, host, options) ? "cpu-clock:u" : "cpu-clock", NULL);
    TdSamplingChoice choice = sampling_choice(options);
    unsigned rate = td_clock_rate(&choice);
    if (!rate || td_passes_option(options, "^(-[cF]|--count|--freq)"))
        return;
    g_autofree char *text = g_strdup_printf("%u", rate);
    g_strv_builder_add_many(words, "-F", text, NULL);
}

static void add_sleeps(GStrvBuilder *words, const TdCommandOptions *options) {
    /* Software events refuse to sample with LBR. */
    const char *event = wants_call_graph(options, "lbr")
                            ? "context-switches/period=1,call-graph=fp/"
                            : "context-switches/period=1/";
    g_strv_builder_add_many(words, "-e", event, "--switch-events", NULL);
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
    if (options->off_cpu)
        add_sleeps(words, options);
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
