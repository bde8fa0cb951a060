/* What the traced programs work on, and how they start threads. */
#pragma once

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static inline void require(int condition) {
    if (!condition)
        abort();
}

/* The first `size` bytes of standard input, which is C source, and a NUL. */
static inline char *read_text(size_t size) {
    char *text = calloc(size + 1, 1);
    require(text && fread(text, 1, size, stdin) == size);
    return text;
}

static inline uint64_t next_random(uint64_t *state) {
    *state ^= *state << 13;
    *state ^= *state >> 7;
    return *state ^= *state << 17;
}

/* From 0 to 1. */
static inline double next_fraction(uint64_t *state) {
    return (double)(next_random(state) >> 11) / (double)(UINT64_C(1) << 53);
}

/* Runs `work` in so many threads, each with its number from 1. */
static inline void run_threads(int count, void *(*work)(void *)) {
    pthread_t *threads = calloc(count, sizeof *threads);
    for (intptr_t i = 0; i < count; i++)
        require(pthread_create(&threads[i], NULL, work, (void *)(i + 1)) == 0);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    free(threads);
}
