#include "reader/bytes/input.h"

#include "base/error.h"
#include "reader/format.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define STEP ((size_t)1 << 16)
#define MAX_KEPT (512 * TD_MIB)

struct TdInput {
    int descriptor;
    bool is_file;
    uint64_t start; /* where a redirected standard input stood */
    uint64_t size;

    GByteArray *kept; /* a stream's first bytes */
    bool keeping;
    uint64_t position; /* how much of the stream was read */
};

bool td_explain_refusal(const char *path, int cause, GError **error) {
    struct stat status;
    if (cause == EACCES && stat(path, &status) == 0 && status.st_uid == 0 && geteuid() != 0) {
        g_autofree char *quoted = g_shell_quote(path);
        return td_fail(error, TD_ERROR_SYSTEM,
                       "%s: it belongs to root, with mode %o; run: sudo chown -R \"$USER\" %s",
                       g_strerror(cause), status.st_mode & 0777, quoted);
    }
    return td_fail(error, TD_ERROR_SYSTEM, "%s", g_strerror(cause));
}

static bool examine(TdInput *input, GError **error) {
    struct stat status;
    if (fstat(input->descriptor, &status) != 0)
        return td_fail(error, TD_ERROR_SYSTEM, "%s", g_strerror(errno));
    if (isatty(input->descriptor))
        return td_fail(error, TD_ERROR_UNSUPPORTED, "it is a terminal, not a recording");
    input->is_file = S_ISREG(status.st_mode);
    if (input->is_file) {
        input->start = CLAMP(lseek(input->descriptor, 0, SEEK_CUR), 0, status.st_size);
        input->size = status.st_size - input->start;
    } else {
        /* A larger pipe wakes both ends less often. It does no harm if this is refused. */
        fcntl(input->descriptor, F_SETPIPE_SZ, (int)TD_MIB);
    }
    return true;
}

TdInput *td_input_open(const char *path, GError **error) {
    int descriptor = g_str_equal(path, "-") ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                            : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (descriptor < 0) {
        td_explain_refusal(path, errno, error);
        return NULL;
    }
    g_autoptr(TdInput) input = g_new(TdInput, 1);
    *input = (TdInput){.descriptor = descriptor, .kept = g_byte_array_new(), .keeping = true};
    return examine(input, error) ? g_steal_pointer(&input) : NULL;
}

void td_input_free(TdInput *input) {
    close(input->descriptor);
    g_byte_array_unref(input->kept);
    g_free(input);
}

bool td_input_is_file(const TdInput *input) {
    return input->is_file;
}

uint64_t td_input_size(const TdInput *input) {
    return input->size;
}

/* A stream ignores `offset`. */
static gssize read_fully(TdInput *input, uint64_t offset, uint8_t *buffer, size_t size,
                         GError **error) {
    size_t done = 0;
    while (done < size) {
        gssize got = input->is_file ? pread(input->descriptor, buffer + done, size - done,
                                            (off_t)(input->start + offset + done))
                                    : read(input->descriptor, buffer + done, size - done);
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR) {
            g_set_error(error, TD_ERROR, TD_ERROR_SYSTEM, "cannot read: %s", g_strerror(errno));
            return -1;
        }
        done += MAX(got, 0);
    }
    return (gssize)done;
}

/* Reads a stream up to `offset`, or to its end. */
static bool advance(TdInput *input, uint64_t offset, GError **error) {
    uint8_t buffer[STEP];
    while (input->position < offset) {
        gssize got = read_fully(input, 0, buffer, MIN(STEP, offset - input->position), error);
        if (got <= 0)
            return got == 0;
        input->position += got;
        if (input->keeping && input->position > MAX_KEPT)
            return td_fail(error, TD_ERROR_LIMIT, "the stream's header is past the limit of %d MiB",
                           (int)(MAX_KEPT / TD_MIB));
        if (input->keeping)
            g_byte_array_append(input->kept, buffer, got);
    }
    return true;
}

static gssize read_stream(TdInput *input, uint64_t offset, uint8_t *buffer, size_t size,
                          GError **error) {
    if (!advance(input, input->keeping ? offset + size : offset, error))
        return -1;
    size_t done = offset < input->kept->len ? MIN(size, input->kept->len - offset) : 0;
    if (done)
        memcpy(buffer, input->kept->data + offset, done);
    if (input->keeping || offset + done != input->position)
        return (gssize)done;
    gssize got = read_fully(input, 0, buffer + done, size - done, error);
    if (got < 0)
        return -1;
    input->position += got;
    return (gssize)done + got;
}

gssize td_input_read(TdInput *input, uint64_t offset, void *buffer, size_t size, GError **error) {
    if (!input->is_file)
        return read_stream(input, offset, buffer, size, error);
    if (offset >= input->size)
        return 0;
    return read_fully(input, offset, buffer, MIN(size, input->size - offset), error);
}

void td_input_stop_keeping(TdInput *input) {
    input->keeping = false;
}

static bool write_fully(int descriptor, const uint8_t *bytes, size_t size, GError **error) {
    while (size) {
        gssize written = write(descriptor, bytes, size);
        if (written < 0 && errno != EINTR)
            return td_fail(error, TD_ERROR_SYSTEM, "cannot copy the stream to %s: %s; set TMPDIR",
                           g_get_tmp_dir(), g_strerror(errno));
        bytes += MAX(written, 0);
        size -= MAX(written, 0);
    }
    return true;
}

static bool copy_stream(TdInput *input, int copy, GError **error) {
    uint8_t buffer[STEP];
    td_input_stop_keeping(input);
    for (;;) {
        gssize got = read_stream(input, input->size, buffer, sizeof buffer, error);
        if (got <= 0)
            return got == 0;
        if (!write_fully(copy, buffer, got, error))
            return false;
        input->size += got;
    }
}

bool td_input_make_file(TdInput *input, GError **error) {
    if (input->is_file)
        return true;
    g_autofree char *path = NULL;
    int copy = g_file_open_tmp("tdreport-XXXXXX", &path, error);
    if (copy < 0)
        return false;
    g_unlink(path);
    bool copied = copy_stream(input, copy, error);
    close(input->descriptor);
    input->descriptor = copy;
    input->is_file = true;
    return copied;
}
