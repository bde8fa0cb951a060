#include "record/build_ids.h"

#include "base/index.h"
#include "reader/reader.h"
#include "record/tool.h"
#include "symbols/elf/file.h"

#include <glib/gstdio.h>
#include <string.h>

bool td_can_map_build_ids(const TdCommandOptions *options) {
    if (td_passes_option(options, "^(-B|--(no-)?buildid(-all|-mmap)?)$"))
        return false;
    g_autofree char *accepted = td_tool_output(
        (const char *[]){td_perf_program(options), "record", "--buildid-mmap", "--dry-run", NULL});
    return accepted != NULL;
}

static bool wants_cache(const TdCommandOptions *options) {
    if (td_passes_option(options, "^(-N|--no-buildid-cache)$"))
        return false;
    g_autofree char *setting = td_tool_output(
        (const char *[]){td_perf_program(options), "config", "record.build-id", NULL});
    return !(setting && (strstr(setting, "=no-cache") || strstr(setting, "=skip")));
}

/* Only perf record caches the kernel's symbols. */
static void cache_kernel(const char *perf) {
    g_autofree char *folder = g_dir_make_tmp("tdreport-XXXXXX", NULL);
    if (!folder)
        return;
    g_autofree char *path = g_build_filename(folder, "perf.data", NULL);
    g_free(td_tool_output((const char *[]){perf, "record", "--buildid-all", "--no-bpf-event", "-e",
                                           "dummy:u", "-o", path, "true", NULL}));
    g_remove(path);
    g_rmdir(folder);
}

typedef struct {
    int32_t pid;
    bool is_kernel;
    char *id, *path;
} Mapped;

static void mapped_clear(void *data) {
    Mapped *mapped = data;
    g_free(mapped->id);
    g_free(mapped->path);
}

/* Lists the mappings that have build-ids, and the processes that have samples. */
static void read_mappings(const char *recording, GArray *mappings, TdIndex *sampled) {
    g_autoptr(TdReader) reader = td_reader_open(recording, NULL);
    for (const TdRecord *record; reader && (record = td_reader_next(reader, NULL));) {
        if (record->type == TD_RECORD_SAMPLE)
            td_index_set(sampled, (uint32_t)record->pid, 0);
        if (record->type != TD_RECORD_MMAP || !record->mmap.build_id.size)
            continue;
        Mapped mapped = {record->pid, record->mode == TD_MODE_KERNEL,
                         td_build_id_text(&record->mmap.build_id, record->mmap.build_id.size),
                         g_strdup(record->mmap.path)};
        g_array_append_val(mappings, mapped);
    }
}

void td_cache_binaries(const TdCommandOptions *options) {
    if (!wants_cache(options))
        return;
    g_autoptr(GArray) mappings = g_array_new(FALSE, FALSE, sizeof(Mapped));
    g_array_set_clear_func(mappings, mapped_clear);
    TdIndex sampled = {0};
    read_mappings(options->output, mappings, &sampled);

    const char *perf = td_perf_program(options);
    g_autofree char *cached = td_tool_output((const char *[]){perf, "buildid-cache", "-l", NULL});
    g_autoptr(GHashTable) done = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < mappings->len; i++) {
        const Mapped *mapped = &g_array_index(mappings, Mapped, i);
        /* A child of fork() has its parent's mappings, so only with -a are the idle left out. */
        bool wanted =
            mapped->is_kernel
                ? g_str_has_prefix(mapped->path, "[kernel.kallsyms")
                : !options->all_cpus || td_index_get(&sampled, (uint32_t)mapped->pid) != TD_NONE;
        if (!wanted || !g_hash_table_add(done, mapped->id) ||
            (cached && strstr(cached, mapped->id)))
            continue;
        if (mapped->is_kernel)
            cache_kernel(perf);
        else
            g_free(
                td_tool_output((const char *[]){perf, "buildid-cache", "-a", mapped->path, NULL}));
    }
    td_index_clear(&sampled);
}
