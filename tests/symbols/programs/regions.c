/* OpenMP regions, which compilers move into functions of their own. */
volatile int sink;

void smooth(void);
void solve(void);

__attribute__((noinline)) void smooth(void) {
#pragma omp parallel
    sink += 3;
}

__attribute__((noinline)) void solve(void) {
#pragma omp parallel
    {
        sink += 5;
#pragma omp parallel
        sink += 7;
    }
}
