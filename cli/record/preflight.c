#include "cli/record/preflight.h"

#include "base/error.h"
#include "base/notice.h"

static bool is_installed(const char *program) {
    g_autofree char *path = g_find_program_in_path(program);
    return path != NULL;
}

static bool fail_without_counters(const TdWishes *wishes, const TdHost *host, GError **error) {
    TdCommandOptions plain = wishes->command;
    plain.output = NULL;
    g_autoptr(GPtrArray) none = td_notices_new();
    g_auto(GStrv) words = td_perf_command(NULL, host, &plain, none);
    g_autofree char *line = td_shell_line(words);
    return td_fail(error, TD_ERROR_UNSUPPORTED,
                   "this machine has no hardware counters to sample, as is usual in a virtual "
                   "machine.\nFor top-down, use bare metal or enable the virtual PMU. For a plain "
                   "time profile, add --time-only, or run:\n    %s",
                   line);
}

static bool fail_without_permission(const char *what, int needed, GError **error) {
    return td_fail(error, TD_ERROR_SYSTEM,
                   "no permission to %s: kernel.perf_event_paranoid is %d.\nRun as root or with "
                   "CAP_PERFMON, or have an administrator run:\n    sysctl "
                   "kernel.perf_event_paranoid=%d",
                   what, td_host_paranoia(), needed);
}

bool td_check_can_record(const TdWishes *wishes, const TdHost *host, GError **error) {
    const char *perf = wishes->command.perf ? wishes->command.perf : "perf";
    if (!is_installed(perf))
        return td_fail(error, TD_ERROR_SYSTEM,
                       "%s was not found.\nInstall linux-perf (Debian), linux-tools-generic "
                       "(Ubuntu) or perf (Fedora, RHEL, SUSE), or name one with --perf.",
                       perf);
    TdAccess access = td_host_access();
    if (access == TD_ACCESS_DENIED)
        return fail_without_permission("use performance events", 2, error);
    if (access == TD_ACCESS_BLOCKED)
        return td_fail(error, TD_ERROR_SYSTEM,
                       "no permission to call perf_event_open, or the kernel lacks it.\nIn a "
                       "container, start it with --cap-add PERFMON (SYS_ADMIN before Linux 5.8).");
    if (access == TD_ACCESS_CLOCK && !wishes->time_only)
        return fail_without_counters(wishes, host, error);
    if (wishes->command.all_cpus && !host->may_count_cpus)
        return fail_without_permission("record all CPUs", 0, error);
    if (wishes->workload[0] && !is_installed(wishes->workload[0]))
        return td_fail(error, TD_ERROR_SYSTEM, "%s: no such program", wishes->workload[0]);
    return true;
}
