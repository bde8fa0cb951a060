#include "disassembly/syntax.h"

#include <string.h>

static bool matches(const char *word, size_t length, const char *pattern, size_t size) {
    bool any_start = pattern[0] == '*', any_end = pattern[size - 1] == '*';
    pattern += any_start;
    size -= any_start + any_end;
    if (size > length)
        return false;
    size_t last = any_start ? length - size : 0;
    for (size_t at = any_end ? 0 : length - size; at <= last; at++) {
        size_t same = 0;
        while (same < size && (pattern[same] == '?' || pattern[same] == word[at + same]))
            same++;
        if (same == size)
            return true;
    }
    return false;
}

bool td_word_in(const char *word, const char *patterns) {
    size_t length = strlen(word);
    while (*patterns) {
        const char *end = strchrnul(patterns, ' ');
        if (matches(word, length, patterns, end - patterns))
            return true;
        patterns = *end ? end + 1 : end;
    }
    return false;
}

uint32_t td_traits_of(const char *mnemonic, const TdTraitRule *rules, size_t n_rules) {
    uint32_t traits = 0;
    for (size_t i = 0; i < n_rules; i++)
        if (td_word_in(mnemonic, rules[i].patterns))
            traits |= rules[i].traits;
    return traits;
}
