#include "check/gather.h"

#include "base/error.h"
#include "base/notice.h"
#include "check/skid.h"
#include "check/workload.h"
#include "metrics/counted.h"
#include "metrics/engine/built_in.h"
#include "metrics/engine/encoding.h"
#include "metrics/verdict.h"
#include "profile/input.h"
#include "record/affinity.h"
#include "record/spelling.h"

#include <string.h>
#include <sys/utsname.h>

/* One method's run on one kind of core. */
typedef struct {
    const TdHost *host;
    const TdCheckOptions *options;
    const TdPlan *plan; /* of that core alone */
    const char *work;
    TdEvidence *evidence;
    TdCheckRun *run;
} Task;

/* A version's suffix may name a person or a host, which a bundle must not. */
static char *bare_version(const char *version) {
    return version ? g_strndup(version, strspn(version, "0123456789.")) : NULL;
}

static void keep_machine(TdEvidence *evidence, const TdMachine *seen) {
    td_machine_clear(&evidence->machine);
    evidence->machine = (TdMachine){
        .arch = g_strdup(seen->arch),
        .cpuid = g_strdup(seen->cpuid),
        .kernel_release = bare_version(seen->kernel_release),
        .perf_version = bare_version(seen->perf_version),
        .pipeline_slots = seen->pipeline_slots,
        .smt = seen->smt,
        .simulated = seen->simulated,
    };
}

static TdProfile *load(const char *path, GError **error) {
    TdLoadOptions options = {.parts =
                                 td_choose_parts(&(TdNeeds){.by = TD_BY_FUNCTION, .raw = true})};
    return td_load_input(path, &options, error);
}

/* perf lists the groups as it was given them, and may add one of its own. */
static GArray *find_planned(const TdProfile *profile, const TdCorePlan *core, GError **error) {
    g_autoptr(GArray) indices = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < profile->n_events; i++)
        if (!td_is_bookkeeping(&profile->events[i]))
            g_array_append_val(indices, i);
    size_t n_planned = 0;
    for (size_t i = 0; i < core->groups->len; i++)
        n_planned += ((const GPtrArray *)core->groups->pdata[i])->len;
    if (indices->len == n_planned)
        return g_steal_pointer(&indices);
    g_set_error(error, TD_ERROR, TD_ERROR_MALFORMED, "perf was given %zu events, and lists %u",
                n_planned, indices->len);
    return NULL;
}

/* Some versions of perf reorder a group's members, so its cycles are known by their encoding. */
static uint32_t find_cycles(const TdModel *model, const TdProfile *profile, const uint32_t *members,
                            size_t n_members) {
    g_autofree bool *matches = g_new(bool, model->n_events);
    for (size_t i = 1; i < n_members; i++) {
        td_model_match(model, &profile->events[members[i]], matches);
        if (matches[model->cycles])
            return members[i];
    }
    return members[0];
}

static void keep_events(TdCheckRun *run, const TdCorePlan *core, const TdProfile *profile,
                        const GArray *indices) {
    for (size_t i = 0; i < core->groups->len; i++) {
        size_t n_members = ((const GPtrArray *)core->groups->pdata[i])->len;
        uint32_t leader = run->events->len;
        const uint32_t *members = &g_array_index(indices, uint32_t, leader);
        uint32_t cycles = find_cycles(core->model, profile, members, n_members);
        for (size_t j = 0; j < n_members; j++) {
            TdSeenEvent seen = {.event = td_event_copy(&profile->events[members[j]]),
                                .is_cycles = members[j] == cycles,
                                .sampled = profile->sums[members[j]].total};
            seen.event.group = leader;
            g_array_append_val(run->events, seen);
        }
    }
}

static const TdRow *find_row(const TdReport *report, const char *function) {
    for (size_t core = 0; core < report->n_cores; core++)
        for (size_t rank = 0; rank < report->cores[core].n_rows; rank++)
            if (g_str_equal(td_core_row(&report->cores[core], rank)->name, function))
                return td_core_row(&report->cores[core], rank);
    return NULL;
}

static void keep_rows(TdCheckRun *run, const TdReport *report, const GArray *indices) {
    for (size_t kernel = 0; kernel < TD_N_KERNELS; kernel++) {
        const TdRow *row = find_row(report, td_kernels[kernel].function);
        run->withheld[kernel] = !row                   ? TD_QUALITY_THIN
                                : td_is_undecided(row) ? row->quality
                                                       : TD_QUALITY_OK;
        for (size_t i = 0; row && i < indices->len; i++)
            td_seen_event(run, i)->in_kernels[kernel] =
                row->counts[g_array_index(indices, uint32_t, i)];
    }
}

static bool read_recording(const Task *task, const char *path, GError **error) {
    const TdCorePlan *core = td_plan_core(task->plan, 0);
    g_autoptr(TdProfile) profile = load(path, error);
    g_autoptr(GArray) indices = profile ? find_planned(profile, core, error) : NULL;
    TdReportOptions asked = {.model.model = task->options->model, .by = TD_BY_FUNCTION};
    g_autoptr(TdReport) report = indices ? td_report_new(profile, &asked, error) : NULL;
    if (!report)
        return false;
    keep_machine(task->evidence, &profile->machine);
    keep_events(task->run, core, profile, indices);
    keep_rows(task->run, report, indices);
    task->run->lost = profile->health[TD_HEALTH_LOST];
    task->run->throttles = profile->health[TD_HEALTH_THROTTLES];
    return true;
}

static bool time_workload(char *const *words, const char *work, double *seconds, GError **error) {
    g_autofree char *line = td_run_workload(words, work, error);
    return line && (td_read_kernel_times(line, seconds) ||
                    td_fail(error, TD_ERROR_SYSTEM, "%s %s did not run the kernels to their end",
                            words[0], words[1]));
}

static bool record(const Task *task, GError **error) {
    g_auto(TdScratchFile) file = {0};
    if (!td_scratch_open(&file, error))
        return false;
    TdCommandOptions command = {
        .perf = task->options->perf,
        .output = file.path,
        .costs = td_measure_costs(task->host, task->plan, 0),
        .extra = (char *[]){TD_WITHOUT_BUILD_IDS, NULL},
    };
    g_autoptr(GPtrArray) ignored = td_notices_new();
    g_auto(GStrv) words = td_perf_command(task->plan, task->host, &command, ignored);
    return time_workload(words, task->work, task->run->seconds, error) &&
           read_recording(task, file.path, error);
}

static bool count(const Task *task, GError **error) {
    g_auto(TdScratchFile) file = {0};
    if (!td_scratch_open(&file, error))
        return false;
    const TdCorePlan *core = td_plan_core(task->plan, 0);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, task->options->perf, "stat", "-x,", "-o", file.path, NULL);
    TdGroupStyle style = {.counting = true,
                          .user_only =
                              td_counts_user_only(task->plan, task->host, &(TdCommandOptions){0})};
    for (size_t i = 0; i < core->groups->len; i++) {
        g_autofree char *group = td_spell_group(core, core->groups->pdata[i], &style);
        g_strv_builder_add_many(builder, "-e", group, NULL);
    }
    g_auto(GStrv) words = g_strv_builder_end(builder);
    double seconds[TD_N_KERNELS];
    g_autoptr(TdProfile) profile =
        time_workload(words, task->work, seconds, error) ? load(file.path, error) : NULL;
    g_autoptr(GArray) indices = profile ? find_planned(profile, core, error) : NULL;
    for (size_t i = 0; indices && i < indices->len; i++)
        td_seen_event(task->run, i)->counted =
            profile->sums[g_array_index(indices, uint32_t, i)].total;
    return indices != NULL;
}

static void complain_of(const TdCheckOptions *options, GError **error) {
    if (*error)
        options->complain((*error)->message);
    g_clear_error(error);
}

static void run_method(const Task *task) {
    const TdCorePlan *core = td_plan_core(task->plan, 0);
    td_append_faults(core, task->run->failed);
    GError *error = NULL;
    if (core->groups->len && record(task, &error))
        task->run->state = count(task, &error) ? TD_RUN_COMPLETE : TD_RUN_NOT_COUNTED;
    complain_of(task->options, &error);
}

/* perf and the kernels stay on one CPU, so perf's own work is part of the overhead, as it is on a
 * machine that is full. */
static void gather_core(TdEvidence *evidence, const TdHost *host, const TdCheckOptions *options,
                        TdPlan *const *plans, size_t index) {
    const TdCorePlan *core = td_plan_core(plans[TD_RUN_EVENTS], index);
    TdCoreEvidence *seen = td_evidence_add_core(evidence, core->pmu);
    seen->out_of_reach = !td_can_try(host, core);
    if (seen->out_of_reach)
        return;
    G_GNUC_UNUSED g_auto(TdAffinity) before =
        td_move_to(core->live ? core->live->cpu : td_allowed_cpu(NULL));
    double seconds = options->seconds / plans[TD_RUN_EVENTS]->cores->len;
    g_autofree char *work = td_size_kernels(seconds);
    for (size_t method = 0; method < TD_N_RUNS; method++) {
        g_autoptr(GArray) cores = g_array_new(FALSE, FALSE, sizeof(TdCorePlan));
        g_array_append_vals(cores, td_plan_core(plans[method], index), 1);
        TdPlan alone = {plans[method]->method, cores};
        run_method(&(Task){host, options, &alone, work, evidence, &seen->runs[method]});
    }
    if (core->groups->len == 0)
        return;
    GError *error = NULL;
    const char *without_counters[] = {options->perf, "stat", "--null", NULL};
    time_workload((char **)without_counters, work, seen->seconds, &error);
    complain_of(options, &error);
    td_measure_skid(host, core, options, seconds, &seen->skid, &error);
    complain_of(options, &error);
}

static TdPlan *plan_method(const TdHost *host, const char *model, TdPlanMethod method,
                           GError **error) {
    return td_plan_new(
        host, &(TdPlanOptions){.model = model, .level = TD_DEFAULT_LEVEL, .method = method}, error);
}

TdEvidence *td_gather_evidence(const TdHost *host, const TdCheckOptions *options, GError **error) {
    /* The kernels have one thread, so a :S group need not record other people's programs. */
    TdHost own = *host;
    own.may_count_cpus = false;
    g_autoptr(TdPlan) events = plan_method(&own, options->model, TD_PLAN_EVENTS, error);
    g_autoptr(TdPlan) leader =
        events ? plan_method(&own, options->model, TD_PLAN_LEADER, error) : NULL;
    if (!leader)
        return NULL;

    TdEvidence *evidence = td_evidence_new();
    struct utsname system = {0};
    uname(&system);
    keep_machine(evidence, &(TdMachine){.arch = system.machine,
                                        .cpuid = host->machine.cpuid,
                                        .kernel_release = system.release,
                                        .smt = host->machine.smt});
    const char *name = td_plan_core(events, 0)->model->name;
    evidence->model = options->model && td_built_in_model(name) ? g_strdup(name) : NULL;
    for (size_t i = 0; host->access == TD_HOST_COUNTERS && i < events->cores->len; i++)
        gather_core(evidence, &own, options, (TdPlan *[]){events, leader}, i);
    return evidence;
}
