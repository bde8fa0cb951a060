/* Runs a fuzz target on each file of the folders given, so that any compiler replays the seeds. */
#include "tests/fuzz/target.h"

#include <glib.h>

static unsigned replay(const char *folder) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GDir) entries = g_dir_open(folder, 0, &error);
    g_assert_no_error(error);
    unsigned replayed = 0;
    for (const char *name; (name = g_dir_read_name(entries)); replayed++) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *data = NULL;
        size_t size = 0;
        g_file_get_contents(path, &data, &size, &error);
        g_assert_no_error(error);
        g_print("%s\n", path);
        LLVMFuzzerTestOneInput((const uint8_t *)data, size);
    }
    return replayed;
}

int main(int argc, char **argv) {
    unsigned replayed = 0;
    for (int i = 1; i < argc; i++)
        replayed += replay(argv[i]);
    return replayed == 0;
}
