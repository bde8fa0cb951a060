/* Is compiled more than once, with ENTRY defined, to give static functions of one name. */
#include <stdlib.h>

static volatile int sink;

static __attribute__((noinline)) void work(int rounds) {
    for (int i = 0; i < rounds; i++)
        if (sink++ == (int)(long)&sink)
            abort();
}

#ifndef ENTRY
#define ENTRY main
#endif

int ENTRY(void) {
    work(sink);
    if (sink == 7)
        abort();
    return sink;
}
