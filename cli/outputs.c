#include "cli/outputs.h"

#include "base/error.h"
#include "cli/messages.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void output_clear(void *data) {
    TdOutput *output = data;
    g_free(output->path);
    g_string_free(output->content, TRUE);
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
    g_autofree char *folder = g_path_get_dirname(path);
    if (access(exists ? path : folder, W_OK) != 0)
        return td_fail(error, TD_ERROR_SYSTEM, "cannot write %s: %s", path, g_strerror(errno));
    return true;
}

static void add_output(GArray *outputs, const TdFormat *format, const char *path) {
    TdOutput output = {format, g_strdup(path), g_string_new(NULL)};
    g_array_append_val(outputs, output);
}

GArray *td_plan_outputs(char *const *paths, const char *format_name, char *const *inputs,
                        GError **error) {
    g_autoptr(GArray) outputs = g_array_new(FALSE, FALSE, sizeof(TdOutput));
    g_array_set_clear_func(outputs, output_clear);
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

/* Through a temporary file beside the target, which keeps its links' meaning and its permissions.
 */
static bool replace_file(const char *path, const GString *content, GError **error) {
    struct stat old;
    g_autofree char *target = realpath(path, NULL);
    int mode = stat(path, &old) == 0 ? (int)(old.st_mode & 0777) : 0666;
    if (g_file_set_contents_full(target ? target : path, content->str, (gssize)content->len,
                                 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
                                 mode, error))
        return true;
    g_prefix_error(error, "cannot write %s: ", path);
    return false;
}

static volatile sig_atomic_t deferred_signal;

static void defer_signal(int number) {
    deferred_signal = number;
}

/* An interruption waits until the files are in place, so that it leaves no temporary one. A handler
 * and not a mask, because libraries' threads may take the signal. */
static bool write_files(const GArray *outputs, GError **error) {
    static const int interruptions[] = {SIGINT, SIGTERM, SIGHUP};
    sighandler_t before[G_N_ELEMENTS(interruptions)];
    for (size_t i = 0; i < G_N_ELEMENTS(interruptions); i++)
        before[i] = signal(interruptions[i], defer_signal);
    signal(SIGXFSZ, SIG_IGN);

    bool written = true;
    for (size_t i = 0; i < outputs->len && written; i++) {
        const TdOutput *output = &g_array_index(outputs, TdOutput, i);
        written = !output->path || replace_file(output->path, output->content, error);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(interruptions); i++)
        signal(interruptions[i], before[i]);
    if (deferred_signal)
        raise(deferred_signal);
    return written;
}

bool td_write_outputs(const GArray *outputs, GError **error) {
    td_clear_progress();
    if (!write_files(outputs, error))
        return false;
    const TdOutput *last = &g_array_index(outputs, TdOutput, outputs->len - 1);
    const GString *content = last->content;
    if (!last->path &&
        (fwrite(content->str, 1, content->len, stdout) != content->len || fflush(stdout) != 0))
        return td_fail(error, TD_ERROR_SYSTEM, "standard output: %s", g_strerror(errno));
    return true;
}
