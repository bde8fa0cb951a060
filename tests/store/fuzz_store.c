/* The input is tried as a file, and then as the sections of one, so that mutations get past the
 * checksum and the compression. In that form each section is MARK, a byte of id, and its content.
 * Whatever loads is saved again, merged, reported and compared. */
#include "metrics/compare/compare.h"
#include "metrics/findings.h"
#include "profile/store/container.h"
#include "profile/store/store.h"
#include "render/pprof/pprof.h"
#include "tests/fuzz/target.h"

#include <string.h>

static const char MARK[] = "\xfeSEC";

static GString *packed(const uint8_t *data, size_t size) {
    GString *file = g_string_new(NULL);
    td_container_begin(file);
    const uint8_t *end = data + size, *mark = memmem(data, size, MARK, strlen(MARK));
    while (mark && mark + strlen(MARK) < end) {
        const uint8_t *id = mark + strlen(MARK);
        mark = memmem(id + 1, end - (id + 1), MARK, strlen(MARK));
        g_autoptr(GString) content =
            g_string_new_len((const char *)id + 1, (mark ? mark : end) - (id + 1));
        td_container_add(file, *id, content);
    }
    td_container_end(file);
    return file;
}

static TdProfile *loaded(const void *data, size_t size) {
    TdProfileParts parts = {.stacks = TD_STACKS_SHOWN, .timeline = true};
    memset(parts.rows, true, sizeof parts.rows);
    return td_store_parse(data, size, &parts, NULL);
}

static void read_core(const TdCore *core) {
    size_t n_frames = 0;
    for (size_t rank = 0; rank < core->n_rows; rank++)
        td_core_row(core, rank);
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
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    TdBy by = size % (TD_N_BY + 1);
    TdReportOptions options = {.by = by % TD_N_BY, .children = by == TD_N_BY};
    try_file(data, size, &options);
    g_autoptr(GString) file = packed(data, size);
    try_file(file->str, file->len, &options);
    return 0;
}
