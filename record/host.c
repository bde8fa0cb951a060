#include "record/host.h"

#include "base/file.h"
#include "record/affinity.h"
#include "record/open_group.h"

#include <errno.h>
#include <string.h>

#define PMU_FOLDER "/sys/bus/event_source/devices"

enum {
    LARGEST_KERNEL_FILE = 1 << 24,
    DEFAULT_PARANOIA = 2,
    DEFAULT_SAMPLE_RATE = 100000,
};

/* Twice the fastest clock. */
static const uint64_t most_cycles_per_second = 12000000000;

/* The number that the text begins with. Frees the text. */
static int64_t take_number(char *text, int64_t if_absent) {
    g_autofree char *owned = text;
    return owned && *owned ? g_ascii_strtoll(owned, NULL, 0) : if_absent;
}

static int64_t read_number(const char *path, int64_t if_absent) {
    return take_number(td_read_regular(path, LARGEST_KERNEL_FILE, NULL, NULL), if_absent);
}

static char *read_pmu_file(const char *pmu, const char *file) {
    g_autofree char *path = g_build_filename(PMU_FOLDER, pmu, file, NULL);
    return td_read_regular(path, LARGEST_KERNEL_FILE, NULL, NULL);
}

bool td_pmu_has(const char *pmu, const char *file) {
    g_autofree char *text = read_pmu_file(pmu, file);
    return text != NULL;
}

int64_t td_pmu_number(const char *pmu, const char *file, int64_t if_absent) {
    return take_number(read_pmu_file(pmu, file), if_absent);
}

uint64_t td_unthrottled_period(const TdHost *host) {
    return most_cycles_per_second / host->max_sample_rate;
}

static const struct perf_event_attr user_clock = {
    .type = PERF_TYPE_SOFTWARE,
    .config = PERF_COUNT_SW_CPU_CLOCK,
    .sample_period = 1000000,
    .exclude_kernel = 1,
};

int td_host_paranoia(void) {
    return (int)read_number("/proc/sys/kernel/perf_event_paranoid", DEFAULT_PARANOIA);
}

static TdHostAccess find_access(void) {
    struct perf_event_attr attr = user_clock;
    if (td_try_event(attr, 0, -1) != 0)
        return TD_HOST_FORBIDDEN;
    attr.type = PERF_TYPE_HARDWARE;
    attr.config = PERF_COUNT_HW_CPU_CYCLES;
    return td_try_event(attr, 0, -1) == 0 ? TD_HOST_COUNTERS : TD_HOST_CLOCK_ONLY;
}

static char *cpuinfo_field(const char *cpuinfo, const char *name) {
    g_autofree char *pattern = g_strdup_printf("^%s\\s*: (.*)$", name);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, cpuinfo, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static unsigned cpuinfo_number(const char *cpuinfo, const char *name) {
    g_autofree char *text = cpuinfo_field(cpuinfo, name);
    return text ? (unsigned)g_ascii_strtoull(text, NULL, 0) : 0;
}

static char *read_cpuid(const char *cpuinfo) {
    g_autofree char *vendor = cpuinfo_field(cpuinfo, "vendor_id");
    if (vendor)
        return g_strdup_printf("%s-%u-%X-%X", vendor, cpuinfo_number(cpuinfo, "cpu family"),
                               cpuinfo_number(cpuinfo, "model"),
                               cpuinfo_number(cpuinfo, "stepping"));
    /* POWER's revision reads "2.2 (pvr 004e 1202)". */
    g_autofree char *revision = cpuinfo_field(cpuinfo, "revision");
    const char *pvr = revision ? strstr(revision, "(pvr ") : NULL;
    if (pvr && strlen(pvr) == strlen("(pvr 004e 1202)"))
        return g_strdup_printf("0x%.4s%.4s", pvr + strlen("(pvr "), pvr + strlen("(pvr 004e "));
    unsigned implementer = cpuinfo_number(cpuinfo, "CPU implementer");
    if (!implementer)
        return NULL;
    return g_strdup_printf(
        "0x00000000%02x%xf%03x%x", implementer, cpuinfo_number(cpuinfo, "CPU variant"),
        cpuinfo_number(cpuinfo, "CPU part"), cpuinfo_number(cpuinfo, "CPU revision"));
}

/* Without PerfMonV2, AMD has no switch for all counters, and Linux leaves them on. */
static bool lacks_global_control(const char *cpuinfo) {
    g_autofree char *vendor = cpuinfo_field(cpuinfo, "vendor_id");
    return (g_strcmp0(vendor, "AuthenticAMD") == 0 || g_strcmp0(vendor, "HygonGenuine") == 0) &&
           !strstr(cpuinfo, " perfmon_v2");
}

static void pmu_clear(void *data) {
    g_free(((TdCorePmu *)data)->name);
}

static int by_type(const void *a, const void *b) {
    return (int)((const TdCorePmu *)a)->type - (int)((const TdCorePmu *)b)->type;
}

/* As for perf, a core PMU is called "cpu" or lists the CPUs that it covers. Alder Lake has
 * cpu_atom, with an empty list, even where it has no such cores. */
static void list_core_pmus(GArray *pmus) {
    g_autoptr(GDir) folder = g_dir_open(PMU_FOLDER, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *cpus = read_pmu_file(name, "cpus");
        if (cpus ? !*g_strstrip(cpus) : strcmp(name, "cpu") != 0)
            continue;
        TdCorePmu pmu = {
            .name = g_strdup(name),
            .type = td_pmu_number(name, "type", PERF_TYPE_RAW),
            .cpu = td_allowed_cpu(cpus),
            .turn_length =
                1e6 * (double)MAX(td_pmu_number(name, "perf_event_mux_interval_ms", 1), 1),
            .has_metrics_register = td_pmu_has(name, "events/topdown-retiring"),
        };
        g_array_append_val(pmus, pmu);
    }
    g_array_sort(pmus, by_type);
}

TdHost *td_host_assume(const TdMachine *machine) {
    TdHost *host = g_new(TdHost, 1);
    *host = (TdHost){
        .machine = td_machine_copy(machine),
        .pmus = g_array_new(FALSE, FALSE, sizeof(TdCorePmu)),
        .watchdog = true,
        /* perf itself falls back to user space where it must. */
        .may_count_kernel = true,
        .may_ask_kernel_stacks = true,
        .may_count_cpus = true,
        .inherits_reads = true,
        .max_sample_rate = DEFAULT_SAMPLE_RATE,
    };
    g_array_set_clear_func(host->pmus, pmu_clear);
    return host;
}

TdHost *td_host_detect(void) {
    TdHost *host = td_host_assume(&(TdMachine){0});
    int64_t smt = read_number("/sys/devices/system/cpu/smt/active", -1);
    host->machine.smt = smt < 0 ? TD_SMT_UNKNOWN : smt ? TD_SMT_ON : TD_SMT_OFF;
    g_autofree char *cpuinfo = td_read_regular("/proc/cpuinfo", LARGEST_KERNEL_FILE, NULL, NULL);
    host->machine.cpuid = cpuinfo ? read_cpuid(cpuinfo) : NULL;
    host->counts_handler = cpuinfo && lacks_global_control(cpuinfo);
    host->access = find_access();
    list_core_pmus(host->pmus);
    host->watchdog = read_number("/proc/sys/kernel/nmi_watchdog", 0) != 0;
    host->max_sample_rate =
        MAX(1, read_number("/proc/sys/kernel/perf_event_max_sample_rate", DEFAULT_SAMPLE_RATE));

    /* Asking the kernel is exact, where its version would miss backports and capabilities. */
    struct perf_event_attr attr = user_clock;
    host->may_count_cpus = td_try_event(attr, -1, sched_getcpu()) == 0;
    attr.exclude_kernel = 0;
    host->may_count_kernel = td_try_event(attr, 0, -1) == 0;
    attr = user_clock;
    attr.sample_type = PERF_SAMPLE_CALLCHAIN;
    host->may_ask_kernel_stacks = td_try_event(attr, 0, -1) != EACCES;
    attr.exclude_callchain_kernel = 1;
    attr.inherit = 1;
    attr.sample_type = PERF_SAMPLE_READ | PERF_SAMPLE_TID;
    host->inherits_reads = td_try_event(attr, 0, -1) == 0;
    return host;
}

void td_host_free(TdHost *host) {
    td_machine_clear(&host->machine);
    g_array_unref(host->pmus);
    g_free(host);
}
