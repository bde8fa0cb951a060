#include "reader/reader.h"

#include "base/error.h"
#include "reader/header.h"
#include "reader/perf_data.h"

struct TdReader {
    char *name; /* for messages */
    TdRecordingInfo info;
    TdPerfData *perf_data;
};

static bool open_path(TdReader *reader, const char *path, GError **error) {
    bool directory = !g_str_equal(path, "-") && g_file_test(path, G_FILE_TEST_IS_DIR);
    g_autofree char *file = directory ? g_build_filename(path, "data", NULL) : g_strdup(path);
    g_autoptr(TdInput) input = td_input_open(file, error);
    if (!input)
        return false;
    reader->perf_data =
        td_perf_data_open(g_steal_pointer(&input), file, directory, &reader->info, error);
    return reader->perf_data;
}

TdReader *td_reader_open(const char *path, GError **error) {
    g_autoptr(TdReader) reader = g_new0(TdReader, 1);
    reader->name = g_strdup(g_str_equal(path, "-") ? "standard input" : path);
    if (open_path(reader, path, error))
        return g_steal_pointer(&reader);
    g_prefix_error(error, "%s: ", reader->name);
    return NULL;
}

void td_reader_free(TdReader *reader) {
    g_clear_pointer(&reader->perf_data, td_perf_data_free);
    TdRecordingInfo *info = &reader->info;
    td_machine_clear(&info->machine);
    for (size_t i = 0; i < info->n_events; i++)
        td_event_clear(&info->events[i]);
    g_free(info->events);
    g_strfreev(info->command_line);
    g_free(info->kcore_dir);
    g_free(reader->name);
    g_free(reader);
}

const TdRecordingInfo *td_reader_info(const TdReader *reader) {
    return &reader->info;
}

const TdRecord *td_reader_next(TdReader *reader, GError **error) {
    const TdRecord *record = td_perf_data_next(reader->perf_data, error);
    if (!record)
        g_prefix_error(error, "%s: ", reader->name);
    return record;
}

void td_reader_progress(const TdReader *reader, uint64_t *done, uint64_t *total) {
    td_perf_data_progress(reader->perf_data, done, total);
}
