#include "cli/outputs.h"

#include "base/error.h"
#include "cli/messages.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Temporary files */

/* The list only grows, so that a signal handler on any thread may read it. */
typedef struct Temporary {
    const struct Temporary *next;
    char *path;
} Temporary;

static const Temporary *_Atomic temporaries;

static void remove_temporaries_and_die(int number) {
    for (const Temporary *file = temporaries; file; file = file->next)
        unlink(file->path);
    signal(number, SIG_DFL);
    raise(number);
}

/* A template for mkstemp(), whose file an interruption will remove. It lasts until the end. */
static char *name_temporary(const char *folder) {
    static const int interruptions[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; !temporaries && i < G_N_ELEMENTS(interruptions); i++)
        if (signal(interruptions[i], remove_temporaries_and_die) == SIG_IGN)
            signal(interruptions[i], SIG_IGN); /* as under nohup */
    Temporary *file = g_new(Temporary, 1);
    *file = (Temporary){temporaries, g_build_filename(folder, ".tdreport-XXXXXX", NULL)};
    temporaries = file;
    return file->path;
}

/* Destinations */

/* Standard output, or a temporary file that will take the place of `target`. */
typedef struct {
    TdSink sink;
    char *target;          /* NULL for standard output */
    const char *temporary; /* while that file exists */
    FILE *stream;          /* from the first bytes on */
    int failure;           /* the first errno, or 0 */
} Destination;

/* A link keeps its meaning, since it is the file behind it that is replaced. */
static char *target_of(const char *path) {
    char *real = realpath(path, NULL);
    return real ? real : g_strdup(path);
}

static FILE *open_temporary(Destination *destination) {
    g_autofree char *folder = g_path_get_dirname(destination->target);
    char *path = name_temporary(folder);
    struct stat old;
    bool replaces = stat(destination->target, &old) == 0;
    int fd = g_mkstemp_full(path, O_WRONLY | O_CLOEXEC, replaces ? 0600 : 0666);
    if (fd < 0)
        return NULL;
    destination->temporary = path;
    if (replaces)
        fchmod(fd, old.st_mode & 0777); /* some file systems have no permissions, and refuse */
    return fdopen(fd, "w");
}

static void drain(TdSink *sink, GString *bytes) {
    Destination *destination = (Destination *)sink;
    if (!destination->stream && !destination->failure) {
        td_clear_progress();
        /* These would kill before the files are in place or removed. */
        signal(SIGPIPE, SIG_IGN);
        signal(SIGXFSZ, SIG_IGN);
        destination->stream = destination->target ? open_temporary(destination) : stdout;
    }
    if (!destination->failure &&
        (!destination->stream ||
         fwrite(bytes->str, 1, bytes->len, destination->stream) != bytes->len ||
         fflush(destination->stream) != 0))
        destination->failure = errno;
    g_string_truncate(bytes, 0);
}

/* A file that replaces another must reach the disk first, or a crash could lose both. */
static void close_temporary(Destination *destination) {
    FILE *stream = g_steal_pointer(&destination->stream);
    if (access(destination->target, F_OK) == 0 && fsync(fileno(stream)) != 0 && errno != EINVAL)
        destination->failure = errno;
    if (fclose(stream) != 0)
        destination->failure = errno;
}

static void destination_free(Destination *destination) {
    if (destination->target && destination->stream)
        fclose(destination->stream);
    if (destination->temporary)
        unlink(destination->temporary);
    g_free(destination->target);
    g_free(destination);
}

/* Outputs */

static void output_deinit(void *data) {
    TdOutput *output = data;
    g_free(output->path);
    g_string_free(output->content, TRUE);
    destination_free((Destination *)output->sink);
}

/* `path` is NULL for standard output. */
static bool fail_to_write(const char *path, int number, GError **error) {
    return td_fail(error, TD_ERROR_SYSTEM, "cannot write %s: %s", path ? path : "standard output",
                   g_strerror(number));
}

static bool is_an_input(const struct stat *file, char *const *inputs) {
    for (; *inputs; inputs++) {
        struct stat input;
        int result =
            strcmp(*inputs, "-") == 0 ? fstat(STDIN_FILENO, &input) : stat(*inputs, &input);
        if (result == 0 && input.st_dev == file->st_dev && input.st_ino == file->st_ino)
            return true;
    }
    return false;
}

static bool check_target(const char *path, char *const *inputs, GError **error) {
    struct stat file;
    bool exists = stat(path, &file) == 0;
    if (exists && is_an_input(&file, inputs))
        return td_fail(error, TD_ERROR_SYSTEM, "%s is an input, and will not be overwritten", path);
    if (exists && !S_ISREG(file.st_mode))
        return td_fail(error, TD_ERROR_SYSTEM, "cannot write %s: not a regular file", path);
    g_autofree char *target = target_of(path), *folder = g_path_get_dirname(target);
    if ((exists && access(path, W_OK) != 0) || access(folder, W_OK) != 0)
        return fail_to_write(path, errno, error);
    return true;
}

static void add_output(GArray *outputs, const TdFormat *format, const char *path) {
    Destination *destination = g_new(Destination, 1);
    *destination = (Destination){.sink = {drain}, .target = path ? target_of(path) : NULL};
    TdOutput output = {format, g_strdup(path), g_string_new(NULL), &destination->sink};
    g_array_append_val(outputs, output);
}

GArray *td_plan_outputs(char *const *paths, const char *format_name, char *const *inputs,
                        GError **error) {
    g_autoptr(GArray) outputs = g_array_new(FALSE, FALSE, sizeof(TdOutput));
    g_array_set_clear_func(outputs, output_deinit);
    for (; paths && *paths; paths++) {
        if (format_name && strcmp(*paths, "-") == 0)
            continue;
        const TdFormat *format = td_format_of_path(*paths, error);
        if (!format || !check_target(*paths, inputs, error))
            return NULL;
        add_output(outputs, format, *paths);
    }
    if (format_name || outputs->len == 0) {
        const TdFormat *format = td_format_named(format_name ? format_name : "text", error);
        if (!format)
            return NULL;
        if ((format->traits & TD_FORMAT_BINARY) && isatty(STDOUT_FILENO)) {
            g_set_error(error, TD_ERROR, TD_ERROR_USAGE,
                        "%s is not for a terminal; write it with -o report%s", format->name,
                        format->extension);
            return NULL;
        }
        add_output(outputs, format, NULL);
    }
    return g_steal_pointer(&outputs);
}

bool td_outputs_have(const GArray *outputs, TdFormatTraits trait) {
    for (size_t i = 0; i < outputs->len; i++)
        if (g_array_index(outputs, TdOutput, i).format->traits & trait)
            return true;
    return false;
}

TdRenderOptions td_output_options(const TdOutput *output, const TdRenderOptions *options) {
    TdRenderOptions fitted = *options;
    fitted.sink = output->sink;
    if (output->path)
        return fitted;
    const char *no_colour = getenv("NO_COLOR");
    const char *columns = getenv("COLUMNS");
    guint64 asked = 0;
    fitted.columns = td_terminal_columns(STDOUT_FILENO);
    fitted.colour =
        fitted.columns && !(no_colour && *no_colour) && g_strcmp0(getenv("TERM"), "dumb") != 0;
    if (columns && g_ascii_string_to_unsigned(columns, 10, 1, G_MAXINT16, &asked, NULL))
        fitted.columns = (int)asked;
    return fitted;
}

bool td_write_outputs(const GArray *outputs, GError **error) {
    const TdOutput *first = (const TdOutput *)outputs->data, *end = first + outputs->len;
    for (const TdOutput *output = first; output < end; output++) {
        Destination *destination = (Destination *)output->sink;
        drain(output->sink, output->content);
        if (output->path && !destination->failure)
            close_temporary(destination);
        if (destination->failure && destination->failure != EPIPE)
            return fail_to_write(output->path, destination->failure, error);
    }
    for (const TdOutput *output = first; output < end; output++) {
        Destination *destination = (Destination *)output->sink;
        if (output->path && rename(destination->temporary, destination->target) != 0)
            return fail_to_write(output->path, errno, error);
        destination->temporary = NULL;
    }
    /* A reader that has had enough, as head has, ends us quietly as it does any other tool. */
    if (((const Destination *)end[-1].sink)->failure == EPIPE)
        remove_temporaries_and_die(SIGPIPE);
    return true;
}
