/* The input as a shell script, in which programs are sought. Nothing is run. */
#include "record/programs.h"
#include "tests/fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *script = g_strndup(size ? (const char *)data : "", size);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    td_find_programs((char *[]){"sh", "-c", script, NULL}, paths);
    return 0;
}
