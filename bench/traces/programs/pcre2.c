/* PCRE2 finds every match of a few patterns in text. */
#include "bench/traces/programs/input.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum {
    SIZE = 700000
};

int main(void) {
    static const char *const patterns[] = {"(?m)^#define\\s+(\\w+)\\s+(0x[0-9a-f]+|\\d+)",
                                           "(?s)/\\*.*?\\*/", "(?i)\\b(struct|union|enum)\\s+\\w+",
                                           "\\b(\\w+)_\\w+\\s*;"};
    PCRE2_SPTR text = (PCRE2_SPTR)read_text(SIZE);
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++) {
        pcre2_code *code = pcre2_compile((PCRE2_SPTR)patterns[i], PCRE2_ZERO_TERMINATED, 0,
                                         &(int){0}, &(PCRE2_SIZE){0}, NULL);
        require(code != NULL);
        pcre2_match_data *match = pcre2_match_data_create_from_pattern(code, NULL);
        for (PCRE2_SIZE at = 0; pcre2_match(code, text, SIZE, at, 0, match, NULL) > 0;)
            at = pcre2_get_ovector_pointer(match)[1];
    }
}
