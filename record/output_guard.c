#include "record/output_guard.h"

#include "base/error.h"
#include "base/file.h"
#include "reader/metadata/header.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

/* `fate` completes "perf would". A recording may be a directory with its header in `data`. */
static bool check_recording(const char *path, const char *fate, GError **error) {
    g_autofree char *header = g_file_test(path, G_FILE_TEST_IS_DIR)
                                  ? g_build_filename(path, "data", NULL)
                                  : g_strdup(path);
    if (access(header, R_OK) != 0 && errno == EACCES)
        return td_fail(error, TD_ERROR_SYSTEM,
                       "%s cannot be read, and perf would %s; remove it or choose another -o", path,
                       fate);
    char magic[TD_MAGIC_SIZE];
    int fd = td_open_regular(header, NULL);
    bool is_recording = fd >= 0 && read(fd, magic, sizeof magic) == (ssize_t)sizeof magic &&
                        td_is_perf_magic(magic, sizeof magic);
    if (fd >= 0)
        close(fd);
    return is_recording ||
           td_fail(error, TD_ERROR_SYSTEM,
                   "%s is not a recording, and perf would %s; move it or choose another -o", path,
                   fate);
}

bool td_check_output(const char *path, GError **error) {
    struct stat status;
    /* perf writes into what is empty: a FIFO, a device, or a file from mktemp. */
    if (g_str_equal(path, "-") || stat(path, &status) != 0 || status.st_size == 0)
        return true;
    g_autofree char *old = g_strconcat(path, ".old", NULL);
    return check_recording(path, "rename it", error) &&
           (lstat(old, &status) != 0 || check_recording(old, "replace it", error));
}
