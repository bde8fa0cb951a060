/* The input is tried as a file, and then as the sections of one, so that mutations get past the
 * checksum and the compression. In that form each section is MARK, its name, a NUL and its
 * content; with numbers for names, the sections are those of format 1.
 * Whatever loads is saved again, merged, filtered, reported and compared. */
#include "metrics/compare/compare.h"
#include "metrics/findings.h"
#include "profile/narrow.h"
#include "profile/store/container.h"
#include "profile/store/format_1/format_1.h"
#include "profile/store/store.h"
#include "render/pprof/pprof.h"
#include "render/tables/tables.h"
#include "tests/fuzz/target.h"

#include <string.h>

static const char MARK[] = "\xfeSEC";

static const char *next_section(const char *from, const char *end) {
    const char *mark = memmem(from, end - from, MARK, strlen(MARK));
    return mark ? mark : end;
}

static GString *packed(const char *data, size_t size) {
    TdContainerWriter *writer = td_container_writer_new();
    const char *end = data + size;
    for (const char *mark = next_section(data, end); mark < end;) {
        const char *name = mark + strlen(MARK);
        mark = next_section(name, end);
        const char *nul = memchr(name, '\0', mark - name);
        if (nul) {
            g_autoptr(GString) content = g_string_new_len(nul + 1, mark - (nul + 1));
            td_container_add(writer, name, content);
        }
    }
    GString *file = g_string_new(NULL);
    td_container_finish(writer, file);
    return file;
}

static TdProfile *loaded(const void *data, size_t size) {
    TdProfileParts parts = td_choose_parts(&(TdNeeds){.saving = true});
    g_autoptr(TdContainer) container = td_container_open(data, size, NULL);
    if (!container || !td_container_has(container, "1"))
        return td_store_parse(data, size, &parts, NULL);
    g_autoptr(TdProfile) profile = td_read_format_1(container, &parts);
    return td_container_check(container, NULL) ? g_steal_pointer(&profile) : NULL;
}

static void read_core(const TdCore *core) {
    size_t n_frames = 0;
    for (size_t rank = 0; rank < core->n_rows; rank++)
        td_core_touches(core, td_core_row(core, rank));
    td_core_frames(core, &n_frames);
    for (uint32_t frame = 0; frame < n_frames; frame++)
        td_core_frame_row(core, frame);
    for (size_t lane = 0; lane < td_core_n_lanes(core); lane++)
        td_core_lane(core, lane);
    td_core_findings(core);
}

static void report_on(TdProfile *profile, const TdReportOptions *options) {
    g_autoptr(TdReport) report = td_report_new(profile, options, NULL);
    if (!report)
        return;
    for (size_t i = 0; i < report->n_cores; i++)
        read_core(&report->cores[i]);
    g_autoptr(GString) out = g_string_new(NULL);
    td_write_pprof(report, &(TdRenderOptions){0}, out, NULL);
    if (report->cores->total.memory || report->parallel.workers > 1)
        td_write_markdown(report, &(TdRenderOptions){0}, out, NULL);
}

static void compare_with_itself(const GString *file, const TdReportOptions *options) {
    TdComparisonInput inputs[] = {{.label = "a"}, {.label = "b"}, {.label = "b"}};
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++) {
        inputs[i].profile = loaded(file->str, file->len);
        g_assert_nonnull(inputs[i].profile);
    }
    g_autoptr(TdComparison) comparison =
        td_comparison_new(inputs, G_N_ELEMENTS(inputs), options, NULL);
    if (comparison)
        td_frame_changes_free(td_frame_changes_new(comparison->cores, 1, false));
}

static void try_file(const void *data, size_t size, const TdReportOptions *options) {
    g_autoptr(TdProfile) profile = loaded(data, size);
    if (!profile)
        return;
    report_on(profile, options);
    g_autoptr(GString) again = g_string_new(NULL);
    td_store_save(profile, again);
    compare_with_itself(again, options);
    TdFilters one_thread = {.lists[TD_FILTER_TIDS] = "1000"};
    if (td_profile_narrow(profile, &one_thread, &(TdProfileParts){0}, NULL))
        report_on(profile, options);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    TdDimension by = size % TD_N_DIMENSIONS;
    bool is_row = td_dimensions[by].is_row;
    TdReportOptions options = {.by = is_row ? by : TD_BY_FUNCTION, .children = !is_row};
    try_file(data, size, &options);
    g_autoptr(GString) file = packed((const char *)data, size);
    try_file(file->str, file->len, &options);
    return 0;
}
