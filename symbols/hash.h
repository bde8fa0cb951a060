/* 64-bit hashes, which stand for names as keys: a million collide once in 30 million runs. */
#pragma once

#include "base/index.h"

#include <string.h>

static inline uint64_t td_hash_bytes(const void *bytes, size_t size) {
    const char *at = bytes;
    uint64_t hash = size, word;
    for (; size >= sizeof word; at += sizeof word, size -= sizeof word) {
        memcpy(&word, at, sizeof word);
        hash = td_hash_mix(hash, word);
    }
    word = 0;
    memcpy(&word, at, size);
    return td_hash_mix(hash, word);
}

static inline uint64_t td_hash_string(const char *text) {
    return td_hash_bytes(text, strlen(text));
}
