#include "record/memory.h"

#include "base/error.h"
#include "base/notice.h"
#include "record/affinity.h"
#include "record/open_group.h"
#include "record/spelling.h"

#include <errno.h>
#include <inttypes.h>

/* Fixed, and not frequencies, so that each sample stands for as many accesses as any other. */
enum {
    SLOW_LOAD_PERIOD = 5000, /* Intel times one load at a time, and POWER marks one */
    STORE_PERIOD = 1000000,
    IBS_PERIOD = 500000,   /* in cycles; only some of the operations are loads or stores */
    IBS_GRAIN = 16,        /* the kernel refuses a period that is no multiple of it */
    SPE_PERIOD = 256 * 257 /* in operations; the hardware drops the low eight bits */
};

static void add_unit(TdMemoryPlan *memory, const char *pmu, TdMemorySampling sampling) {
    g_array_append_vals(memory->units, &(TdMemoryUnit){pmu, sampling}, 1);
}

static bool assume_units(TdMemoryPlan *memory, const TdPlan *plan, GPtrArray *notices,
                         GError **error) {
    const TdModel *first = td_plan_core(plan, 0)->model;
    switch (first->memory_sampling) {
    case TD_MEMORY_NONE:
        return td_fail(error, TD_ERROR_UNSUPPORTED,
                       "--memory: %s has no known way to sample memory",
                       first->title ? first->title : first->name);
    case TD_MEMORY_IBS:
        add_unit(memory, "ibs_op", TD_MEMORY_IBS);
        td_notices_add(
            notices, "assumed-kernel",
            "This needs IBS, which most virtual machines lack. Before Linux 6.2, add -a.");
        return true;
    case TD_MEMORY_SPE:
        add_unit(memory, "arm_spe_0", TD_MEMORY_SPE);
        td_notices_add(
            notices, "assumed-kernel",
            "This needs Arm's SPE and the module arm_spe_pmu. Most virtual machines lack it.");
        return true;
    default:
        for (size_t i = 0; i < plan->cores->len; i++) {
            const TdCorePlan *core = td_plan_core(plan, i);
            add_unit(memory, core->pmu ? core->pmu : "cpu", core->model->memory_sampling);
        }
        return true;
    }
}

static bool find_ibs(TdMemoryPlan *memory, const TdHost *host, GPtrArray *notices, GError **error) {
    struct perf_event_attr attr = {.type = td_pmu_number("ibs_op", "type", 0),
                                   .sample_period = IBS_PERIOD};
    if (!host->may_count_kernel) {
        if (!td_pmu_has("ibs_op", "format/swfilt"))
            return td_fail(
                error, TD_ERROR_UNSUPPORTED,
                "--memory: this kernel's IBS cannot leave out the kernel's own code; run as root, "
                "or have kernel.perf_event_paranoid set to 0");
        memory->filters_kernel = true;
        attr.exclude_kernel = 1;
        attr.config2 = 1; /* swfilt */
    }
    add_unit(memory, "ibs_op", TD_MEMORY_IBS);
    if (td_try_event(attr, 0, -1) == 0)
        return true;
    int refusal = td_try_event(attr, -1, td_allowed_cpu(NULL));
    if (refusal == EACCES || refusal == EPERM)
        return td_fail(
            error, TD_ERROR_UNSUPPORTED,
            "--memory: before Linux 6.2, IBS can only record all CPUs; run as root, or have "
            "kernel.perf_event_paranoid set to 0");
    if (refusal)
        return td_fail(error, TD_ERROR_UNSUPPORTED, "--memory: the kernel refuses IBS: %s",
                       g_strerror(refusal));
    memory->needs_all_cpus = true;
    td_notices_add(notices, "system-wide",
                   "This kernel's IBS cannot follow a program, so all CPUs are recorded. Report "
                   "with --comms.");
    return true;
}

static bool find_spe(TdMemoryPlan *memory, GError **error) {
    struct perf_event_attr attr = {.type = td_pmu_number("arm_spe_0", "type", 0),
                                   .sample_period = SPE_PERIOD,
                                   .exclude_kernel = 1};
    int refusal = td_try_event(attr, 0, -1);
    add_unit(memory, "arm_spe_0", TD_MEMORY_SPE);
    return !refusal || td_fail(error, TD_ERROR_UNSUPPORTED, "--memory: the kernel refuses SPE: %s",
                               g_strerror(refusal));
}

/* The kernel names the events that this core has, whatever its model says. On a hybrid CPU it does
 * so even without PEBS. */
static TdMemorySampling find_on_core(const TdCorePmu *pmu) {
    if (!td_pmu_has(pmu->name, "events/mem-loads"))
        return TD_MEMORY_NONE;
    if (!td_pmu_has(pmu->name, "format/ldlat"))
        return TD_MEMORY_MARKED;
    struct perf_event_attr retired_instructions = {.type = pmu->type,
                                                   .config = 0xc0,
                                                   .sample_period = STORE_PERIOD,
                                                   .exclude_kernel = 1,
                                                   .precise_ip = 2};
    if (td_try_event(retired_instructions, 0, -1) != 0)
        return TD_MEMORY_NONE;
    if (td_pmu_has(pmu->name, "events/mem-loads-aux"))
        return TD_MEMORY_PEBS_AUX;
    return td_pmu_has(pmu->name, "events/mem-stores") ? TD_MEMORY_PEBS : TD_MEMORY_PEBS_LOADS;
}

static const char *what_is_lacking(const TdModel *model) {
    switch (model->memory_sampling) {
    case TD_MEMORY_NONE:
        return "the kernel knows no way to sample memory on this CPU";
    case TD_MEMORY_IBS:
        return "this machine does not offer IBS, as is usual in a virtual machine";
    case TD_MEMORY_SPE:
        return "this machine does not offer SPE; try modprobe arm_spe_pmu, which may need kpti=off "
               "and is of no use in most virtual machines";
    case TD_MEMORY_MARKED:
        return "this kernel has no mem-loads event";
    default:
        return "this machine does not offer PEBS load latency, as is usual in a virtual machine";
    }
}

static bool find_units(TdMemoryPlan *memory, const TdHost *host, const TdPlan *plan,
                       GPtrArray *notices, GError **error) {
    if (td_pmu_has("ibs_op", "type"))
        return find_ibs(memory, host, notices, error);
    if (td_pmu_has("arm_spe_0", "type"))
        return find_spe(memory, error);
    const char *lacking = NULL;
    for (size_t i = 0; i < host->pmus->len; i++) {
        const TdCorePmu *pmu = &g_array_index(host->pmus, TdCorePmu, i);
        TdMemorySampling sampling = find_on_core(pmu);
        if (sampling == TD_MEMORY_NONE)
            lacking = pmu->name;
        else
            add_unit(memory, pmu->name, sampling);
    }
    if (memory->units->len == 0)
        return td_fail(error, TD_ERROR_UNSUPPORTED, "--memory: %s",
                       what_is_lacking(td_plan_core(plan, 0)->model));
    if (lacking)
        td_notices_add(notices, "not-recordable",
                       "%s cannot sample memory here, so what runs on those cores will have no "
                       "memory samples.",
                       lacking);
    return true;
}

TdMemoryPlan *td_memory_plan_new(const TdHost *host, const TdPlan *plan, GPtrArray *notices,
                                 GError **error) {
    g_autoptr(TdMemoryPlan) memory = g_new0(TdMemoryPlan, 1);
    memory->units = g_array_new(FALSE, FALSE, sizeof(TdMemoryUnit));
    bool found = host->access == TD_HOST_ASSUMED ? assume_units(memory, plan, notices, error)
                                                 : find_units(memory, host, plan, notices, error);
    return found ? g_steal_pointer(&memory) : NULL;
}

void td_memory_plan_free(TdMemoryPlan *memory) {
    g_array_unref(memory->units);
    g_free(memory);
}

/* "pmu/what,period=N/", for the caller to free. */
static char *spell_event(const char *pmu, const char *what, uint64_t period,
                         const TdMemoryStyle *style) {
    return g_strdup_printf("%s/%s%speriod=%" PRIu64 "%s/", pmu, what, *what ? "," : "", period,
                           style->without_stacks ? ",call-graph=no" : "");
}

/* Takes `event`. */
static void add_event(GStrvBuilder *words, char *event, const char *modifiers) {
    g_autofree char *owned = event;
    g_autofree char *whole = g_strconcat(owned, modifiers, NULL);
    g_strv_builder_add_many(words, "-e", whole, NULL);
}

static uint64_t stretched(unsigned period, const TdMemoryStyle *style) {
    return td_prime_from(period * style->stretch);
}

/* `pp` and not perf mem's `P`, which would step down to samples without addresses. */
static void add_pebs(GStrvBuilder *words, const TdMemoryUnit *unit, const TdMemoryStyle *style) {
    const char *modifiers = style->user_only ? "upp" : "pp";
    g_autofree char *slow = g_strdup_printf("mem-loads,ldlat=%u", style->least_latency);
    g_autofree char *loads =
        spell_event(unit->pmu, slow, stretched(SLOW_LOAD_PERIOD, style), style);
    add_event(words,
              unit->sampling == TD_MEMORY_PEBS_AUX
                  ? g_strdup_printf("{%s/mem-loads-aux/,%s}:", unit->pmu, loads)
                  : g_strdup(loads),
              modifiers);
    if (unit->sampling != TD_MEMORY_PEBS_LOADS)
        add_event(words,
                  spell_event(unit->pmu, "mem-stores", stretched(STORE_PERIOD, style), style),
                  modifiers);
}

static void add_unit_events(GStrvBuilder *words, const TdMemoryPlan *memory,
                            const TdMemoryUnit *unit, const TdMemoryStyle *style) {
    const char *user = style->user_only ? "u" : "";
    if (unit->sampling == TD_MEMORY_IBS) {
        uint64_t period = IBS_GRAIN * stretched(IBS_PERIOD / IBS_GRAIN, style);
        add_event(words,
                  spell_event(unit->pmu, memory->filters_kernel ? "swfilt=1" : "", period, style),
                  memory->filters_kernel ? "u" : "");
    } else if (unit->sampling == TD_MEMORY_SPE) {
        /* Unlike perf mem, without physical addresses, which need privilege. */
        g_autofree char *terms =
            g_strdup_printf("ts_enable=1,jitter=1,load_filter=1,store_filter=1,min_latency=%u",
                            style->least_latency);
        add_event(words, spell_event(unit->pmu, terms, SPE_PERIOD, style), user);
    } else if (unit->sampling == TD_MEMORY_MARKED) {
        uint64_t period = stretched(SLOW_LOAD_PERIOD, style);
        add_event(words, spell_event(unit->pmu, "mem-loads", period, style), user);
        add_event(words, spell_event(unit->pmu, "mem-stores", period, style), user);
    } else {
        add_pebs(words, unit, style);
    }
}

void td_spell_memory(GStrvBuilder *words, const TdMemoryPlan *memory, const TdMemoryStyle *style) {
    for (size_t i = 0; i < memory->units->len; i++)
        add_unit_events(words, memory, &g_array_index(memory->units, TdMemoryUnit, i), style);
    /* -d also records the mappings of data. */
    g_strv_builder_add_many(words, "-d", "-W", "--sample-cpu", NULL);
}
