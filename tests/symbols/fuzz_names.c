#include "symbols/clones.h"
#include "symbols/demangle.h"
#include "tests/fuzz/target.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *symbol = g_strndup(size ? (const char *)data : "", size);
    size_t length = td_clone_name(symbol).length;
    g_assert_true(length <= strlen(symbol) && (length > 0 || !symbol[0]));
    TdOutlinedName outlined;
    g_assert_true(!td_outlined_name(symbol, &outlined) || outlined.length <= strlen(symbol));
    g_autofree char *name = td_demangle(symbol, size % 2);
    g_assert_true(name[0] || !symbol[0]);
    return 0;
}
