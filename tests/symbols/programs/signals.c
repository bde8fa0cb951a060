/* Spins in a signal handler, above a realigned frame and a callback from the C library. */
#include <alloca.h>
#include <signal.h>
#include <stdlib.h>

static volatile long sink;

static __attribute__((noinline)) void spin(void) {
    for (long i = 0; i < 50000000; i++)
        sink += i;
}

static void handler(int number) {
    spin();
    sink += number;
}

static __attribute__((noinline)) void realigned(int size) {
    volatile char aligned[64] __attribute__((aligned(64)));
    volatile char *varying = alloca(size);
    aligned[0] = varying[0] = 1;
    raise(SIGUSR1);
    sink += aligned[0] + varying[0];
}

static int compare(const void *a, const void *b) {
    realigned(*(const int *)a);
    return *(const int *)a - *(const int *)b;
}

int main(void) {
    signal(SIGUSR1, handler);
    int sizes[] = {100, 200};
    qsort(sizes, 2, sizeof *sizes, compare);
    return 0;
}
