/* Hints to the compiler, for the code that runs once for each sample. */
#pragma once

#define TD_INLINE static inline __attribute__((always_inline))

/* Starts to fetch memory. Without the empty statement, GCC finds that a function which only
 * prefetches has no effect, and drops the calls to it. */
static inline void td_prefetch(const void *address) {
    __builtin_prefetch(address);
    __asm__ volatile("");
}
