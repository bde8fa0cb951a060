/* Spends its time in spin(), on a stack of the shape that its argument names. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#if __has_attribute(noipa)
#define KEEP __attribute__((noipa))
#else
#define KEEP __attribute__((noinline))
#endif
#define NO_TAIL_CALL __asm__ volatile("")

KEEP static void nothing(void) {
}

/* The call gives it a frame. */
KEEP static void spin(void) {
    while (clock() < CLOCKS_PER_SEC / 10)
        for (volatile int i = 0; i < 2000000; i++)
            if (i < 0)
                nothing();
}

KEEP static void frameless(void) {
    for (int i = 0; i < 2000000; i++)
        NO_TAIL_CALL;
}

KEEP static void wide(void) {
    char buffer[20000];
    memset(buffer, 1, sizeof buffer);
    spin();
    __asm__ volatile("" : : "r"(buffer) : "memory");
}

KEEP static void deep(int depth) {
    if (depth)
        deep(depth - 1);
    else
        spin();
    NO_TAIL_CALL;
}

KEEP static void *worker(void *unused) {
    spin();
    NO_TAIL_CALL;
    return unused;
}

KEEP static int solver(char shape) {
    pthread_t thread;
    if (shape == 't')
        return pthread_create(&thread, NULL, worker, NULL) || pthread_join(thread, NULL);
    if (shape == 'w')
        wide();
    if (shape == 'd')
        deep(300);
    while (shape == 'f' && clock() < CLOCKS_PER_SEC / 10)
        frameless();
    spin();
    return EXIT_SUCCESS;
}

/* A tail call, so that main is on no stack. */
int main(int argc, char **argv) {
    return solver(argv[argc - 1][0]);
}
