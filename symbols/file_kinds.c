#include "symbols/file_kinds.h"

#include "base/file.h"

#include <string.h>

bool td_is_library_path(const char *path) {
    for (const char *at = td_base_name(path); (at = strstr(at, ".so")); at++)
        if (!g_ascii_isalpha(at[strlen(".so")]))
            return true;
    return false;
}

bool td_is_system_path(const char *path) {
    static const char *const PLACES[] = {"/bin/",      "/sbin/",   "/lib/",
                                         "/lib32/",    "/lib64/",  "/usr/bin/",
                                         "/usr/sbin/", "/usr/lib", NULL};
    /* A module's path holds its kernel's release. */
    return td_path_has_prefix(path, PLACES) && !strstr(path, "/lib/modules/");
}

bool td_is_injected_path(const char *path) {
    return g_str_has_prefix(td_base_name(path), "jitted-") && g_str_has_suffix(path, ".so");
}

bool td_path_has_prefix(const char *path, const char *const *prefixes) {
    /* Nearly all differ within two characters, where a call would cost more than the comparison. */
    for (; *prefixes; prefixes++) {
        size_t same = 0;
        while (path[same] && path[same] == (*prefixes)[same])
            same++;
        if (!(*prefixes)[same])
            return true;
    }
    return false;
}
