#include "base/file.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    READ_SIZE = 1 << 16
};

int td_open_regular(const char *path, GError **error) {
    /* Looked at first, because merely opening a device can have effects. */
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        g_set_error(error, TD_ERROR, TD_ERROR_UNSUPPORTED, "%s: not a regular file", path);
        return -1;
    }
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0)
        g_set_error(error, TD_ERROR, TD_ERROR_SYSTEM, "%s: %s", path, g_strerror(errno));
    return fd;
}

static bool read_all(int fd, const char *path, size_t limit, GString *text, GError **error) {
    for (;;) {
        size_t held = text->len;
        g_string_set_size(text, held + READ_SIZE);
        ssize_t got = TEMP_FAILURE_RETRY(read(fd, text->str + held, READ_SIZE));
        if (got < 0)
            return td_fail(error, TD_ERROR_SYSTEM, "%s: %s", path, g_strerror(errno));
        g_string_truncate(text, held + (size_t)got);
        if (text->len > limit)
            return td_fail(error, TD_ERROR_LIMIT, "%s: larger than the limit of %zu bytes", path,
                           limit);
        if (got == 0)
            return true;
    }
}

char *td_read_regular(const char *path, size_t limit, size_t *length, GError **error) {
    int fd = td_open_regular(path, error);
    if (fd < 0)
        return NULL;
    GString *text = g_string_new(NULL);
    bool whole = read_all(fd, path, limit, text, error);
    close(fd);
    if (length)
        *length = text->len;
    return g_string_free(text, !whole);
}

const char *td_base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash && slash[1] ? slash + 1 : path;
}
