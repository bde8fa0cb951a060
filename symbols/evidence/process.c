#include "symbols/evidence/process.h"

#include "symbols/evidence/clocks.h"

#include <string.h>
#include <unistd.h>

enum {
    LARGEST_PROC_FILE = 1 << 20,
    START_FIELD = 19,       /* of /proc/PID/stat, counted from the state */
    START_ERROR = 20000000, /* a tick of its clock, and one of the files' */
};

static char *read_proc(int32_t pid, const char *name) {
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
    return td_read_regular(path, LARGEST_PROC_FILE, NULL, NULL);
}

/* The wall time at which the present holder of the number began, or 0 if there is none. */
static int64_t start_of(int32_t pid) {
    g_autofree char *text = read_proc(pid, "stat");
    const char *after_name = text ? strrchr(text, ')') : NULL;
    g_auto(GStrv) fields = g_strsplit(after_name ? after_name + 2 : "", " ", 0);
    if (g_strv_length(fields) <= START_FIELD)
        return 0;
    return td_boot_time() +
           g_ascii_strtoll(fields[START_FIELD], NULL, 10) * (TD_SECOND / sysconf(_SC_CLK_TCK));
}

static bool is_holder(const TdProcess *process, int64_t start) {
    return start && !td_is_surely_after(process->provenance, start, process->time);
}

int32_t td_process_own_pid(const TdProcess *process) {
    if (!td_is_this_host(process->provenance) || !is_holder(process, start_of(process->pid)))
        return 0;
    g_autofree char *text = read_proc(process->pid, "status");
    char *line = text ? strstr(text, "\nNSpid:\t") : NULL;
    if (!line)
        return process->pid;
    *strchrnul(line + 1, '\n') = '\0';
    return (int32_t)g_ascii_strtoll(strrchr(line, '\t'), NULL, 10);
}

bool td_process_cannot_have_written(const TdProcess *process, const char *path) {
    const TdProvenance *provenance = process->provenance;
    TdFileStatus status;
    if (!td_is_this_host(provenance) || !td_file_status(path, &status))
        return false;
    int64_t written = MIN(status.modified, status.changed);
    int64_t start = start_of(process->pid);
    if (td_is_surely_before(provenance, written, process->began))
        return true;
    if (is_holder(process, start))
        return written < start - START_ERROR;
    if (start && written > start)
        return true;
    if (written < td_boot_time())
        return td_recording_end(provenance) > td_boot_time();
    /* One that perf attached to may write later: a JVM does when it is asked, or exits. */
    return td_is_surely_after(provenance, written, 0) &&
           ((process->began && provenance->follows_command) ||
            td_outcome_has_exit(process->outcome, process->pid));
}
