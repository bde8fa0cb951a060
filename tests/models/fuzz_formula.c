#include "metrics/engine/formula.h"
#include "tests/fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = g_strndup((const char *)data, size);
    g_autoptr(GStringChunk) strings = g_string_chunk_new(64);
    size_t offset = 0;
    g_autoptr(TdProgram) formula = td_formula_parse(text ? text : "", strings, &offset, NULL);
    g_assert_cmpuint(offset, <=, size);
    if (formula) {
        g_autofree double *results = g_new(double, formula->len);
        td_program_run(formula, NULL, results);
    }
    return 0;
}
