#include "cli/record/preflight.h"

#include "cli/messages.h"

#include <stdarg.h>

/* The most that kernel.perf_event_paranoid may be, for a program of one's own, for the kernel's
 * work on its behalf, and for all CPUs. */
enum {
    OWN_PARANOIA = 2,
    KERNEL_PARANOIA = 1,
    CPU_PARANOIA = 0,
};

static G_GNUC_PRINTF(3, 4) bool refuse(const char *remedy, const char *command, const char *format,
                                       ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    td_print_error(cause);
    td_print_remedy(remedy, command);
    return false;
}

static bool is_installed(const char *program) {
    g_autofree char *path = g_find_program_in_path(program);
    return path != NULL;
}

/* Ubuntu's perf is a script that fails unless the running kernel's own package is installed. */
static bool check_perf(const char *perf) {
    static const char remedy[] = "Install linux-perf (Debian), linux-tools-$(uname -r) (Ubuntu) or "
                                 "perf (Fedora, RHEL, SUSE), or name one with --perf.";
    if (!is_installed(perf))
        return refuse(remedy, NULL, "%s was not found", perf);
    char *words[] = {(char *)perf, "--version", NULL};
    GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL;
    int status = 0;
    return (g_spawn_sync(NULL, words, NULL, flags, NULL, NULL, NULL, NULL, &status, NULL) &&
            status == 0) ||
           refuse(remedy, NULL, "%s does not run", perf);
}

static bool refuse_without_permission(const char *what, int most_paranoia) {
    int paranoia = td_host_paranoia();
    if (paranoia <= most_paranoia)
        return refuse(
            "A container's or SELinux's policy forbids perf_event_open, or the kernel lacks "
            "it. Start a container with --cap-add PERFMON (SYS_ADMIN before Linux 5.8).",
            NULL, "no permission to %s, although kernel.perf_event_paranoid is %d", what, paranoia);
    g_autofree char *command =
        g_strdup_printf("sysctl kernel.perf_event_paranoid=%d", most_paranoia);
    return refuse("Run as root or with CAP_PERFMON, or have an administrator run:", command,
                  "no permission to %s: kernel.perf_event_paranoid is %d", what, paranoia);
}

bool td_can_run_perf(const char *perf, const TdHost *host) {
    return check_perf(perf) && (host->access != TD_HOST_FORBIDDEN ||
                                refuse_without_permission("use performance events", OWN_PARANOIA));
}

bool td_can_record(const TdRecordOptions *options, const TdHost *host) {
    if (!td_can_run_perf(td_perf_program(&options->command), host))
        return false;
    if (options->command.all_cpus && !host->may_count_cpus)
        return refuse_without_permission("record all CPUs", CPU_PARANOIA);
    if (options->command.scope == TD_COUNT_ALL && !host->may_count_kernel)
        return refuse_without_permission("count the kernel", KERNEL_PARANOIA);
    const char *program = options->workload[0];
    return !program || is_installed(program) ||
           refuse("Give its path, as in ./app, and make it executable.", NULL,
                  "%s: no such program", program);
}
