#include "reader/perf_data.h"

#include "base/error.h"
#include "base/file.h"
#include "reader/metadata/command_line.h"
#include "reader/metadata/describe.h"
#include "reader/metadata/header.h"
#include "reader/metadata/provenance.h"
#include "reader/metadata/survey.h"
#include "reader/records/decoder.h"
#include "reader/records/stream_end.h"
#include "reader/spe/merger.h"

#include <sys/resource.h>

#define RING_PREFIX "data."
#define MAX_RING_FILES 8192

struct TdPerfData {
    TdRecordingInfo *info;
    GArray *sections; /* of TdRecordSpan: the file with the header, then any data.N */
    TdMetadata metadata;
    GArray *tracepoints;
    TdLayouts layouts;
    TdReadBlockPool *pool;
    TdSorter *sorter;
    TdDecoder *decoder;
    TdSpeMerger *spe; /* NULL without such data */
    bool awaits_exit;
    TdStreamEnd end;
};

static void clear_section(void *data) {
    TdRecordSpan *section = data;
    g_clear_pointer(&section->input, td_input_free);
    g_free(section->name);
}

static uint64_t ring_number(const TdRecordSpan *ring) {
    return g_ascii_strtoull(ring->name + strlen(RING_PREFIX), NULL, 10);
}

static int compare_rings(const void *a, const void *b) {
    return TD_COMPARE(ring_number(a), ring_number(b));
}

static bool add_ring_file(GArray *rings, const char *folder, const char *name, GError **error) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (!g_str_has_prefix(name, RING_PREFIX) ||
        !g_ascii_string_to_unsigned(name + strlen(RING_PREFIX), 10, 0, UINT32_MAX, NULL, NULL))
        return true;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return td_fail(error, TD_ERROR_MALFORMED, "%s is not a regular file", name);
    if (rings->len == MAX_RING_FILES)
        return td_fail(error, TD_ERROR_LIMIT, "more data files than the limit of %d",
                       MAX_RING_FILES);
    TdRecordSpan ring = {.name = g_strdup(name), .end = TD_UNKNOWN_END, .one_ring = true};
    ring.input = td_input_open(path, error);
    g_array_append_val(rings, ring);
    if (!ring.input)
        g_prefix_error(error, "%s: ", name);
    return ring.input;
}

/* A large machine has more rings than a process may have open files by default. */
static void allow_many_files(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

/* perf record --threads writes a file for each ring, and --kcore a copy of the kernel. */
static bool open_directory(TdPerfData *data, const char *folder, GError **error) {
    g_autoptr(GDir) entries = g_dir_open(folder, 0, error);
    if (!entries)
        return false;
    allow_many_files();
    for (const char *name; (name = g_dir_read_name(entries));)
        if (!add_ring_file(data->sections, folder, name, error))
            return false;
    TdRecordSpan *sections = (TdRecordSpan *)data->sections->data;
    qsort(sections + 1, data->sections->len - 1, sizeof *sections, compare_rings);
    for (unsigned i = 1; i < data->sections->len; i++) {
        sections[i].unfinished = sections->unfinished;
        data->metadata.truncated |= ring_number(&sections[i]) != ring_number(&sections[1]) + i - 1;
    }
    g_autofree char *kcore_dir = g_build_filename(folder, "kcore_dir", NULL);
    if (g_file_test(kcore_dir, G_FILE_TEST_IS_DIR))
        data->info->kcore_dir = g_steal_pointer(&kcore_dir);
    return true;
}

/* A directory's `data` file stands for the whole directory. */
static bool open_other_files(TdPerfData *data, const char *path, bool in_directory,
                             GError **error) {
    TdCursor format = td_feature(&data->metadata, TD_FEATURE_DIR_FORMAT);
    bool has_rings = td_take64(&format) > 0;
    g_autofree char *folder = g_path_get_dirname(path);
    if ((in_directory || (has_rings && g_str_equal(td_base_name(path), "data"))) &&
        !open_directory(data, folder, error))
        return false;
    if (has_rings && data->sections->len == 1 && !data->info->kcore_dir)
        return td_fail(error, TD_ERROR_MALFORMED,
                       "the samples of a --threads recording are in data.0, data.1 and so on, "
                       "which are missing; give the whole directory");
    return true;
}

/* Whether it is a stream that must hold the exit of perf's command. */
static bool awaits_exit(const TdRecordSpan *section, const TdRecordingInfo *info) {
    char **workload = NULL;
    TdTarget target = td_parse_command_line(info->command_line, &workload);
    return section->end == TD_UNKNOWN_END && workload && !info->machine.simulated &&
           (target == TD_TARGET_COMMAND || target == TD_TARGET_CPUS);
}

static bool open_stages(TdPerfData *data, GError **error) {
    const TdRecordSpan *sections = (TdRecordSpan *)data->sections->data;
    size_t n_sections = data->sections->len;
    if (!td_survey(sections, n_sections, &data->metadata, data->pool, error) ||
        !td_layouts_init(&data->layouts, &data->metadata, error))
        return false;
    /* A quiet CPU's trace may come at the very end, long after the records of its time. */
    if (data->metadata.spe.present && !td_input_make_file(sections->input, error))
        return false;
    td_input_stop_keeping(sections->input);
    data->tracepoints = td_read_tracepoints(&data->metadata);
    const TdTracepoint *tracepoints = (TdTracepoint *)data->tracepoints->data;
    if (!td_describe(&data->metadata, tracepoints, data->info, error))
        return false;
    td_read_provenance(&data->metadata, data->info);
    data->info->truncated = data->metadata.truncated || sections->unfinished;
    data->awaits_exit = awaits_exit(sections, data->info);
    data->end.any_task = data->info->machine.system_wide;
    data->sorter = td_sorter_new(sections, n_sections, &data->layouts, data->pool);
    data->decoder = td_decoder_new(data->sorter, &data->layouts, data->info, tracepoints);
    if (!data->metadata.spe.present)
        return true;
    TdTraceRings *rings = td_trace_rings_find(sections, data->metadata.swap, data->pool, error);
    if (rings)
        data->spe = td_spe_merger_new(rings, data->decoder, &data->layouts, data->info);
    return rings;
}

TdPerfData *td_perf_data_open(TdInput *input, const char *path, bool in_directory,
                              TdRecordingInfo *info, GError **error) {
    g_autoptr(TdPerfData) data = g_new0(TdPerfData, 1);
    data->info = info;
    data->pool = td_read_block_pool_new();
    td_metadata_init(&data->metadata);
    data->sections = g_array_new(false, true, sizeof(TdRecordSpan));
    g_array_set_clear_func(data->sections, clear_section);
    TdRecordSpan *first = (TdRecordSpan *)g_array_set_size(data->sections, 1)->data;
    first->input = input;
    if (!td_read_header(first, &data->metadata, error) ||
        !open_other_files(data, path, in_directory, error))
        return NULL;
    return open_stages(data, error) ? g_steal_pointer(&data) : NULL;
}

void td_perf_data_free(TdPerfData *data) {
    g_clear_pointer(&data->spe, td_spe_merger_free);
    g_clear_pointer(&data->decoder, td_decoder_free);
    g_clear_pointer(&data->sorter, td_sorter_free);
    td_read_block_pool_free(data->pool);
    td_layouts_deinit(&data->layouts);
    g_clear_pointer(&data->tracepoints, g_array_unref);
    td_metadata_deinit(&data->metadata);
    g_array_unref(data->sections);
    g_free(data);
}

const TdRecord *td_perf_data_next(TdPerfData *data, GError **error) {
    const TdRecord *record = G_UNLIKELY(data->spe) ? td_spe_merger_next(data->spe, error)
                                                   : td_decoder_next(data->decoder, error);
    if (!record)
        data->info->truncated |=
            td_sorter_truncated(data->sorter) || td_stream_ended_early(&data->end);
    else if (data->awaits_exit)
        td_stream_end_observe(&data->end, record);
    return record;
}

void td_perf_data_progress(const TdPerfData *data, uint64_t *done, uint64_t *total) {
    *done = td_sorter_progress(data->sorter);
    *total = 0;
    for (unsigned i = 0; i < data->sections->len; i++)
        *total += td_input_size(g_array_index(data->sections, TdRecordSpan, i).input);
}
