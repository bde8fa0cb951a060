#include "reader/reader.h"

#include "base/error.h"
#include "reader/metadata/header.h"
#include "reader/perf_data.h"
#include "reader/stat/stat_text.h"

#include <errno.h>
#include <unistd.h>

struct TdReader {
    char *name; /* for messages */
    TdRecordingInfo info;
    TdPerfData *perf_data; /* or else */
    TdStatTable *stat_text;
};

/* The usual wrong files, which deserve better than "not perf.data". */
static const char *known_mistake(const char *start) {
    static const struct {
        const char *magic, *message;
    } mistakes[] = {
        {"\x1f\x8b", "it is compressed with gzip; unpack it, or pipe it in with zcat"},
        {"\3757zXZ", "it is compressed with xz; unpack it, or pipe it in with xzcat"},
        {"\x28\xb5\x2f\xfd", "it is compressed with zstd; unpack it, or pipe it in with zstdcat"},
        {"BZh", "it is compressed with bzip2; unpack it, or pipe it in with bzcat"},
        {"\177ELF", "it is a program; record it first, with tdreport record"},
        {"\xff\xfe", "it is UTF-16 text; save it as UTF-8"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++)
        if (g_str_has_prefix(start, mistakes[i].magic))
            return mistakes[i].message;
    return NULL;
}

static bool open_file(TdReader *reader, const char *path, bool in_directory, GError **error) {
    g_autoptr(TdInput) input = td_input_open(path, error);
    char start[TD_MAGIC_SIZE + 1] = "";
    gssize got = input ? td_input_read(input, 0, start, TD_MAGIC_SIZE, error) : -1;
    if (got < 0)
        return false;
    if (got == 0)
        return td_fail(error, TD_ERROR_MALFORMED, "it is empty: nothing was recorded");
    if (td_is_perf_magic(start, got)) {
        td_file_status(g_str_equal(path, "-") ? NULL : path, &reader->info.provenance.file);
        reader->perf_data =
            td_perf_data_open(g_steal_pointer(&input), path, in_directory, &reader->info, error);
        return reader->perf_data;
    }
    if (known_mistake(start))
        return td_fail(error, TD_ERROR_UNSUPPORTED, "not a perf.data file: %s",
                       known_mistake(start));
    reader->stat_text = td_read_stat_text(input, &reader->info, error);
    return reader->stat_text;
}

static bool open_path(TdReader *reader, const char *path, GError **error) {
    if (g_str_equal(path, "-") || !g_file_test(path, G_FILE_TEST_IS_DIR))
        return open_file(reader, path, false, error);
    g_autofree char *file = g_build_filename(path, "data", NULL);
    if (access(path, R_OK | X_OK) != 0)
        return td_explain_refusal(path, errno, error);
    if (!g_file_test(file, G_FILE_TEST_IS_REGULAR))
        return td_fail(error, TD_ERROR_UNSUPPORTED,
                       "it is a directory, and not one that perf record wrote: it has no file "
                       "named data");
    return open_file(reader, file, true, error);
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
    g_clear_pointer(&reader->stat_text, td_stat_table_free);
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
    if (reader->stat_text)
        return td_stat_table_next(reader->stat_text);
    const TdRecord *record = td_perf_data_next(reader->perf_data, error);
    if (!record)
        g_prefix_error(error, "%s: ", reader->name);
    return record;
}

void td_reader_progress(const TdReader *reader, uint64_t *done, uint64_t *total) {
    *done = *total = 0; /* text is read whole when it is opened */
    if (reader->perf_data)
        td_perf_data_progress(reader->perf_data, done, total);
}
