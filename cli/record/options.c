#include "cli/record/options.h"

#include "base/error.h"
#include "cli/arguments.h"
#include "cli/messages.h"

#include <string.h>

static const char help[] =
    "tdreport record: perf record with the right event groups for this CPU\n"
    "  tdreport record -- ./app input.txt\n"
    "  tdreport record --level 3 --call-graph dwarf -o app.data -- ./app\n"
    "  mpirun -n 64 tdreport record -o rank-%r.data -- ./app\n"
    "  tdreport record --dry-run --model zen4 -- ./app    print the perf command\n"
    "\n"
    "Usage: tdreport record [options] -- COMMAND...\n"
    "  --level N               depth of the top-down tree (2)\n"
    "  --metrics A,B           further sets or metrics, such as uop-sources\n"
    "  --memory                loads and stores too, with their data and latency\n"
    "  --ldlat N               of those, only loads of N cycles or more (30)\n"
    "  --off-cpu               where threads sleep, too\n"
    "  --method events|leader  sample each event (default), or read all on cycles\n"
    "  --call-graph fp|dwarf|lbr|none    chosen to suit the program by default\n"
    "  -o, --output FILE       %h is the host, %p the process, %r the MPI rank\n"
    "  -p, --pid PID           a running process     -a, --all-cpus   the system\n"
    "  --period N              cycles between samples\n"
    "  --kernel on|off         count the kernel's work too, or not\n"
    "  --time-only             a plain time profile, which needs no counters\n"
    "  --dry-run               print the command, and run nothing\n"
    "  --model M  --counters N  --smt on|off  --watchdog on|off  --sample-cost US\n"
    "                          override what is detected or measured on the machine\n"
    "  --perf PROGRAM          the perf to run       -q, --quiet   no notices\n"
    "  -X, --perf-option WORD  one word for perf record; may be repeated\n";

/* The options as typed. */
typedef struct {
    char *level, *metrics, *method, *period, *counters, *smt, *watchdog, *kernel, *ldlat,
        *sample_cost;
    gboolean all_cpus, dry_run, time_only, memory, off_cpu;
} Typed;

static char **read_options(char **argv, Typed *typed, TdRecordOptions *options, GError **error) {
    const GOptionEntry entries[] = {
        TD_WORD("level", 0, &typed->level),
        TD_WORD("metrics", 0, &typed->metrics),
        TD_FLAG("memory", 0, &typed->memory),
        TD_WORD("ldlat", 0, &typed->ldlat),
        TD_FLAG("off-cpu", 0, &typed->off_cpu),
        TD_WORD("method", 0, &typed->method),
        TD_WORD("call-graph", 0, &options->command.call_graph),
        TD_WORD("output", 'o', &options->command.output),
        TD_WORD("pid", 'p', &options->command.pids),
        TD_FLAG("all-cpus", 'a', &typed->all_cpus),
        TD_WORD("period", 'c', &typed->period),
        TD_WORD("kernel", 0, &typed->kernel),
        TD_FLAG("time-only", 0, &typed->time_only),
        TD_FLAG("dry-run", 0, &typed->dry_run),
        TD_FLAG("quiet", 'q', &td_quiet),
        TD_WORD("model", 0, &options->plan.model),
        TD_WORD("counters", 0, &typed->counters),
        TD_WORD("smt", 0, &typed->smt),
        TD_WORD("watchdog", 0, &typed->watchdog),
        TD_WORD("sample-cost", 0, &typed->sample_cost),
        TD_WORD("perf", 0, &options->command.perf),
        TD_WORDS("perf-option", 'X', &options->extra),
        {0},
    };
    char **words = td_parse_arguments(argv, entries, help, true, error);
    td_adopt_words(entries, options->strings);
    return words;
}

/* Leaves `choice` alone if the option was not given. */
static bool read_choice(const char *option, const char *typed, const char *const *choices,
                        int *choice, GError **error) {
    return !typed || (*choice = td_parse_choice(option, typed, choices, error)) >= 0;
}

static bool read_choices(const Typed *typed, TdRecordOptions *options, GError **error) {
    static const char *const methods[] = {"events", "leader", NULL};
    static const char *const states[] = {"off", "on", NULL};
    static const char *const call_graphs[] = {"fp", "dwarf", "lbr", "none", NULL};
    /* perf takes a size or a depth after a comma. */
    const char *call_graph = options->command.call_graph;
    g_autofree char *kind = call_graph ? g_strndup(call_graph, strcspn(call_graph, ",")) : NULL;
    int method = -1;
    int smt = -1;
    int kernel = -1;
    int unwinding = -1;
    if (!read_choice("--method", typed->method, methods, &method, error) ||
        !read_choice("--smt", typed->smt, states, &smt, error) ||
        !read_choice("--watchdog", typed->watchdog, states, &options->watchdog, error) ||
        !read_choice("--kernel", typed->kernel, states, &kernel, error) ||
        !read_choice("--call-graph", kind, call_graphs, &unwinding, error))
        return false;
    /* perf takes lower case alone. */
    if (kind)
        memcpy((char *)call_graph, call_graphs[unwinding], strlen(kind));
    options->plan.method = method < 0 ? TD_PLAN_BEST : method ? TD_PLAN_LEADER : TD_PLAN_EVENTS;
    options->command.scope = kernel < 0 ? TD_COUNT_BEST : kernel ? TD_COUNT_ALL : TD_COUNT_USER;
    options->smt = smt < 0 ? TD_SMT_UNKNOWN : smt ? TD_SMT_ON : TD_SMT_OFF;
    return true;
}

static bool check_target(const Typed *typed, const TdRecordOptions *options, GError **error) {
    /* perf would drop -a, and with it the threads that a :S group was planned to follow. */
    if (options->command.pids && typed->all_cpus)
        return td_fail(error, TD_ERROR_USAGE, "record takes -p or -a, not both");
    if (!options->workload[0] && !options->command.pids && !typed->all_cpus && !typed->dry_run)
        return td_fail(error, TD_ERROR_USAGE,
                       "record needs a command, as in: tdreport record -- ./app");
    return true;
}

static bool read_memory(const Typed *typed, TdRecordOptions *options, GError **error) {
    int latency = TD_USUAL_LEAST_LATENCY;
    if (!td_parse_count("--ldlat", typed->ldlat, &latency, error))
        return false;
    if (latency < TD_LOWEST_LEAST_LATENCY || latency > TD_HIGHEST_LEAST_LATENCY)
        return td_fail(error, TD_ERROR_USAGE, "--ldlat takes %d to %d cycles",
                       TD_LOWEST_LEAST_LATENCY, TD_HIGHEST_LEAST_LATENCY);
    if (typed->ldlat && !typed->memory)
        return td_fail(error, TD_ERROR_USAGE, "--ldlat needs --memory");
    options->memory = typed->memory;
    options->command.least_latency = latency;
    return true;
}

static bool read_time_only(const Typed *typed, TdRecordOptions *options, GError **error) {
    options->time_only = typed->time_only;
    options->needs_counters = typed->level     ? "--level"
                              : typed->metrics ? "--metrics"
                              : typed->memory  ? "--memory"
                                               : NULL;
    return !options->time_only || !options->needs_counters ||
           td_fail(error, TD_ERROR_USAGE, "record takes %s or --time-only, not both",
                   options->needs_counters);
}

TdRecordOptions *td_record_options_parse(char **argv, GError **error) {
    g_autoptr(TdRecordOptions) options = g_new0(TdRecordOptions, 1);
    options->strings = g_ptr_array_new_with_free_func(g_free);
    options->plan.level = TD_DEFAULT_LEVEL;
    options->watchdog = -1;
    Typed typed = {0};
    int period = 0;
    int counters = 0;
    int sample_cost = 0;
    options->workload = read_options(argv, &typed, options, error);
    if (!options->workload || !read_choices(&typed, options, error) ||
        !td_parse_count("--level", typed.level, &options->plan.level, error) ||
        !td_parse_count("--period", typed.period, &period, error) ||
        !td_parse_count("--counters", typed.counters, &counters, error) ||
        !td_parse_count("--sample-cost", typed.sample_cost, &sample_cost, error) ||
        !read_memory(&typed, options, error) || !read_time_only(&typed, options, error) ||
        !check_target(&typed, options, error))
        return NULL;
    options->plan.metrics = options->metrics =
        typed.metrics ? g_strsplit(typed.metrics, ",", -1) : NULL;
    options->plan.counters = counters;
    options->level_given = typed.level != NULL;
    options->command.period = period;
    options->command.costs.sample = 1000.0 * sample_cost;
    options->command.all_cpus = typed.all_cpus;
    options->command.off_cpu = typed.off_cpu;
    options->command.extra = options->extra;
    options->command.workload = options->workload;
    options->dry_run = typed.dry_run;
    return g_steal_pointer(&options);
}

void td_record_options_free(TdRecordOptions *options) {
    g_strfreev(options->metrics);
    g_strfreev(options->extra);
    g_strfreev(options->workload);
    g_ptr_array_unref(options->strings);
    g_free(options);
}
