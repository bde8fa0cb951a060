#include "record/probe.h"

#include "record/probe/status.h"

#include <inttypes.h>
#include <linux/perf_event.h>
#include <sys/wait.h>

char *td_probe_path(void) {
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    if (!self)
        return NULL;
    g_autofree char *folder = g_path_get_dirname(self);
    g_autofree char *path = g_build_filename(folder, "tdreport-probe", NULL);
    return g_find_program_in_path(path);
}

static char *encode(const TdCorePlan *core, const TdModelEvent *event) {
    uint32_t pmu_type = core->live ? core->live->type : PERF_TYPE_RAW;
    uint32_t type = pmu_type;
    uint64_t config = event->config;
    if (event->kind != TD_EVENT_CORE) {
        type = event->kind == TD_EVENT_CACHE ? PERF_TYPE_HW_CACHE : PERF_TYPE_HARDWARE;
        config |= core->pmu ? (uint64_t)pmu_type << PERF_PMU_TYPE_SHIFT : 0;
    }
    return g_strdup_printf("%" PRIu32 ":%" PRIu64 ":%" PRIu64, type, config, event->config1);
}

bool td_probe_group(const TdCorePlan *core, const GPtrArray *group, const void *data) {
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(words, g_strdup(data));
    g_ptr_array_add(words,
                    g_strdup_printf("%d", core->live && core->pmu ? core->live->first_cpu : -1));
    for (size_t i = 0; i < group->len; i++)
        g_ptr_array_add(words, encode(core, group->pdata[i]));
    g_ptr_array_add(words, NULL);
    int status = 0;
    g_spawn_sync(NULL, (char **)words->pdata, NULL, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, NULL,
                 NULL, &status, NULL);
    /* Where the probe cannot tell, the model's counter counts stand. */
    return !WIFEXITED(status) || WEXITSTATUS(status) != TD_PROBE_DOES_NOT_RUN;
}
