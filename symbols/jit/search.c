#include "symbols/jit/search.h"

#include <fnmatch.h>
#include <string.h>

/* A host gives out the numbers below this only while it boots, and a container does at once. */
enum {
    RESERVED_PIDS = 300
};

static bool exists(const char *path) {
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

static char *in_symfs(const TdSymbolOptions *options, const char *path) {
    g_autofree char *copy = options->symfs ? g_build_filename(options->symfs, path, NULL) : NULL;
    return copy && exists(copy) ? g_steal_pointer(&copy) : NULL;
}

/* `seen` is NULL for a file that the process did not map. */
static char *if_its_own(const TdProcess *process, const TdSighting *seen, const char *root,
                        const char *path, bool *stale) {
    g_autofree char *whole = g_strconcat(root, path, NULL);
    if (!exists(whole))
        return NULL;
    if (!td_process_cannot_have_written(process, whole) &&
        !(seen && td_is_other_inode(seen, whole)))
        return g_steal_pointer(&whole);
    *stale = true;
    return NULL;
}

/* `own_path` is the file's path for the process, and NULL unless that still runs. */
static char *search(const TdSymbolOptions *options, const TdProcess *process,
                    const TdSighting *seen, const char *path, const char *own_path, bool *stale) {
    g_autofree char *root = g_strdup_printf("/proc/%d/root", process->pid);
    char *found = own_path && !td_trusts_paths(options) ? in_symfs(options, own_path) : NULL;
    if (!found)
        found = in_symfs(options, path);
    if (!found && own_path)
        found = if_its_own(process, seen, root, own_path, stale);
    return found ? found : if_its_own(process, seen, "", path, stale);
}

/* A recording does not give a process's number in its container. Once that has ended, only a copy
 * of its root that holds a single map leaves no doubt. */
static char *only_map_in_symfs(const TdSymbolOptions *options) {
    if (!options->symfs || td_trusts_paths(options))
        return NULL;
    g_autofree char *folder = g_build_filename(options->symfs, "tmp", NULL);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    g_autofree char *found = NULL;
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        if (fnmatch("perf-*.map", name, 0) != 0)
            continue;
        if (found || g_ascii_strtoull(name + strlen("perf-"), NULL, 10) >= RESERVED_PIDS)
            return NULL;
        found = g_build_filename(folder, name, NULL);
    }
    return g_steal_pointer(&found);
}

char *td_search_jit_map(const TdSymbolOptions *options, const TdProcess *process, const char *path,
                        bool is_first, bool *stale) {
    int32_t own_pid = td_process_own_pid(process);
    g_autofree char *own_path = own_pid ? g_strdup_printf("/tmp/perf-%d.map", own_pid) : NULL;
    char *found = search(options, process, NULL, path, own_path, stale);
    return found || own_pid || !is_first ? found : only_map_in_symfs(options);
}

char *td_search_jit_dump(const TdSymbolOptions *options, const TdProcess *process,
                         const TdMapping *mapping, bool *stale) {
    TdSighting seen = {process->provenance, mapping->inode, process->time, process->pid};
    return search(options, process, &seen, mapping->path,
                  td_process_own_pid(process) ? mapping->path : NULL, stale);
}
