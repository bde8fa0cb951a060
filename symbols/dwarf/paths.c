#include "symbols/dwarf/paths.h"

#include "base/file.h"

#include <stdbool.h>
#include <string.h>

static bool lies_in(const char *file, const char *folder) {
    return g_str_has_prefix(file, folder) &&
           (g_str_has_suffix(folder, "/") || file[strlen(folder)] == '/');
}

/* Reproducible builds name a relative folder, which libdw has already put before the files that lie
 * in it. */
char *td_source_path(const char *folder, const char *file) {
    if (g_path_is_absolute(file) || (folder && g_path_is_absolute(folder)))
        return g_canonicalize_filename(file, g_path_is_absolute(file) ? NULL : folder);
    if (!folder || g_str_equal(folder, "."))
        return g_strdup(file);
    g_autofree char *joined =
        g_build_filename("/", lies_in(file, folder) ? "" : folder, file, NULL);
    g_autofree char *rooted = g_canonicalize_filename(joined, NULL);
    return g_strdup(rooted + 1);
}

static bool ends_in(const char *path, const char *tail) {
    size_t rest = strlen(path) - strlen(tail);
    return g_str_has_suffix(path, tail) && (rest == 0 || path[rest - 1] == '/');
}

const char *td_distinct_tail(const char *path, const GPtrArray *others) {
    const char *tail = td_base_name(path);
    for (guint i = 0; others && i < others->len; i++) {
        const char *other = others->pdata[i];
        while (tail > path && ends_in(other, tail) && !g_str_equal(other, path))
            for (tail--; tail > path && tail[-1] != '/';)
                tail--;
    }
    return tail;
}

void td_add_namesake(GHashTable *files, const char *path) {
    GPtrArray *paths = g_hash_table_lookup(files, td_base_name(path));
    if (!paths) {
        paths = g_ptr_array_new();
        g_hash_table_insert(files, (char *)td_base_name(path), paths);
    }
    if (!g_ptr_array_find(paths, path, NULL))
        g_ptr_array_add(paths, (char *)path);
}
