/* main calls outer, which calls leaf through two inlined functions. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

volatile long sink;

static __attribute__((noinline)) void leaf(long rounds) {
    for (long i = 0; i < rounds; i++)
        sink += i;
}

static inline __attribute__((always_inline)) void inner(long rounds) {
    sink *= 3;
    leaf(rounds);
    sink *= 5;
}

static inline __attribute__((always_inline)) void middle(long rounds) {
    inner(rounds + sink % 2);
    sink ^= getpid();
}

void outer(long rounds);

__attribute__((noinline)) void outer(long rounds) {
    middle(rounds);
    sink -= getppid();
}

int main(int argc, char **argv) {
    outer(argc > 1 ? strtol(argv[1], NULL, 10) : (long)strlen(argv[0]));
    return 0;
}
