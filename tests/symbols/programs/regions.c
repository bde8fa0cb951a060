/* OpenMP regions, which compilers move into functions of their own. */
volatile int sink;

void smooth(void);
void solve(int count);
__attribute__((cold)) void complain(void);

static inline __attribute__((always_inline)) void add(int step) {
    sink += step;
}

__attribute__((noinline)) void smooth(void) {
#pragma omp parallel
    add(3);
}

__attribute__((noinline)) void solve(int count) {
#pragma omp parallel for
    for (int i = 0; i < count; i++) {
        if (sink < 0)
            complain();
        sink += i;
    }
#pragma omp parallel
    {
        sink += 5;
#pragma omp parallel
        sink += 7;
#pragma omp task
        sink += 9;
    }
}
