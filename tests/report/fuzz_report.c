/* The whole path from a file's bytes to JSON, with options that the input's length chooses. Rows
 * that leave out their callees must add up to the totals. */
#include "profile/load/load.h"
#include "render/tables/tables.h"
#include "tests/fuzz/target.h"

#include <sys/mman.h>
#include <unistd.h>

static void check_conservation(const TdReport *report) {
    g_autofree uint64_t *sums = g_new0(uint64_t, report->n_events);
    for (size_t core = 0; core < report->n_cores; core++)
        for (size_t rank = 0; rank < report->cores[core].n_rows; rank++)
            for (size_t event = 0; event < report->n_events; event++)
                sums[event] += td_core_row(&report->cores[core], rank)->counts[event];
    for (size_t event = 0; event < report->n_events; event++)
        g_assert_cmpuint(sums[event], ==, report->events[event].total);
}

static void report_on(const char *path, size_t choice) {
    TdLoadOptions load = {
        .parts = td_choose_parts(&(TdNeeds){.saving = true}),
        .filters.lists[TD_FILTER_TIME] = choice % 5 ? NULL : "10%-90%",
        /* So that no file of this machine is read. */
        .symbols = {.symfs = "/proc/self/fdinfo", .buildid_dir = "/proc/self/fdinfo"},
    };
    TdReportOptions options = {
        .by = td_dimensions[choice % TD_N_DIMENSIONS].is_row ? choice % TD_N_DIMENSIONS
                                                             : TD_BY_FUNCTION,
        .children = choice % 3 == 0,
        .raw = choice % 7 == 0,
        .model.model = choice % 11 ? NULL : "zen4",
    };
    g_autoptr(GError) error = NULL;
    g_autoptr(TdProfile) profile = td_profile_load(path, &load, &error);
    g_autoptr(TdReport) report = profile ? td_report_new(profile, &options, &error) : NULL;
    g_assert_true(!report != !error);
    if (!report)
        return;
    g_autoptr(GString) json = g_string_new(NULL);
    g_assert_true(
        td_write_json(report, &(TdRenderOptions){.chart = TD_CHART_TIMELINE}, json, NULL));
    if (!report->children && !td_profile_is_counting(profile))
        check_conservation(report);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    int file = memfd_create("input", 0);
    g_assert_cmpint(write(file, data, size), ==, size);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", file);
    report_on(path, size);
    close(file);
    return 0;
}
