#include "base/file.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

enum {
    READ_SIZE = 1 << 16
};

/* Limited to a range in which sums of times cannot overflow. */
static int64_t nanoseconds(struct statx_timestamp time) {
    return CLAMP(time.tv_sec, 0, (int64_t)UINT32_MAX) * 1000000000 + time.tv_nsec;
}

bool td_file_status(const char *path, TdFileStatus *status) {
    struct statx found;
    if (statx(path ? AT_FDCWD : STDIN_FILENO, path ? path : "", path ? 0 : AT_EMPTY_PATH,
              STATX_BASIC_STATS | STATX_BTIME, &found) != 0 ||
        !S_ISREG(found.stx_mode))
        return false;
    *status = (TdFileStatus){
        .inode = {makedev(found.stx_dev_major, found.stx_dev_minor), found.stx_ino, 0},
        .born = found.stx_mask & STATX_BTIME ? nanoseconds(found.stx_btime) : 0,
        .modified = nanoseconds(found.stx_mtime),
        .changed = nanoseconds(found.stx_ctime),
        .links = found.stx_nlink,
    };
    return true;
}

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
