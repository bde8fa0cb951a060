/* A JIT that runs two functions in turn at one address, for 50 ms each, and never sets the frame
 * pointer. It writes a jitdump into the current folder, or else, given an argument, a map. Then it
 * closes its output and waits for the end of its input. */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

/* sub $24, %rsp; call *%rsi; add $24, %rsp; ret; and at 11: dec %rdi; jnz .-3; ret */
static const uint8_t CODE[] = {0x48, 0x83, 0xec, 24,   0xff, 0xd6, 0x48, 0x83, 0xc4,
                               24,   0xc3, 0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3};

static const uint8_t RULES[] = {
    /* On entry the frame is 8 bytes, with the return address at its top. */
    20, 0, 0, 0, 0, 0, 0, 0, 1, 'z', 'R', 0, 1, 0x78, 16, 1, 0x1b, 0x0c, 7, 8, 0x90, 1, 0, 0,
    /* The code begins 24 bytes before these rules. From 4 to 10 its frame is 32 bytes. */
    20, 0, 0, 0, 28, 0, 0, 0, -56, -1, -1, -1, 17, 0, 0, 0, 0, 0x44, 0x0e, 32, 0x46, 0x0e, 8, 0,
    /* The search table, which has one entry. */
    1, 0x1b, 3, 0x3b, -52, -1, -1, -1, 1, 0, 0, 0, -72, -1, -1, -1, -24, -1, -1, -1};

static uint64_t now(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

static uint64_t pair(uint64_t low, uint64_t high) {
    return low | high << 32;
}

static void report_load(FILE *dump, const char *name, uint64_t code, uint64_t index) {
    uint64_t rules[] = {pair(4, 40 + sizeof RULES), now(CLOCK_MONOTONIC), sizeof RULES, 20,
                        sizeof RULES};
    uint64_t load[] = {pair(0, 56 + strlen(name) + 1 + sizeof CODE),
                       now(CLOCK_MONOTONIC),
                       pair(getpid(), getpid()),
                       code,
                       code,
                       sizeof CODE,
                       index};
    fwrite(rules, sizeof rules, 1, dump);
    fwrite(RULES, sizeof RULES, 1, dump);
    fwrite(load, sizeof load, 1, dump);
    fwrite(name, strlen(name) + 1, 1, dump);
    fwrite(CODE, sizeof CODE, 1, dump);
}

/* Each function has a caller of its own, by which its samples are known. */
#define CALLER(name)                                                                               \
    void name(uint8_t *code);                                                                      \
    __attribute__((noinline)) void name(uint8_t *code) {                                           \
        __asm__ volatile("/* " #name " */"); /* or the compiler merges them */                     \
        uint64_t end = now(CLOCK_THREAD_CPUTIME_ID) + 50000000;                                    \
        while (now(CLOCK_THREAD_CPUTIME_ID) < end)                                                 \
            ((void (*)(long, void *))code)(1000000, code + 11);                                    \
    }
CALLER(run_first)
CALLER(run_second)

int main(int count, char **words) {
    uint8_t *code = mmap(NULL, 4096, 7, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(code, CODE, sizeof CODE);
    char path[64];
    sprintf(path, count > 1 ? "/tmp/perf-%d.map" : "jit-%d.dump", getpid());
    FILE *file = fopen(path, "w+");
    if (count > 1) {
        fprintf(file, "%lx 11 %s\n", (long)code, words[1]);
        run_first(code);
    } else {
        /* Like Python 3.13.0, it names no architecture. */
        uint64_t header[] = {pair(0x4a695444, 1), pair(40, 0), pair(0, getpid()),
                             now(CLOCK_MONOTONIC), 0};
        if (mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(file), 0) == MAP_FAILED)
            return 1;
        fwrite(header, sizeof header, 1, file);
        report_load(file, "py::first:/home/alice/app.py", (uint64_t)code, 1);
        run_first(code);
        report_load(file, "py::second:/home/alice/app.py", (uint64_t)code, 2);
        run_second(code);
    }
    fclose(file);
    printf("%d\n", getpid());
    fclose(stdout);
    getchar();
}
