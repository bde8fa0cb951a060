/* The reference LAPACK and BLAS solve a system and find eigenvalues, in each of four threads. */
#include "bench/traces/programs/input.h"

enum {
    N = 150,
    WORK = 64 * N,
    THREADS = 4,
};

void dgesv_(const int *n, const int *n_sides, double *a, const int *lda, int *pivots, double *b,
            const int *ldb, int *info);
void dsyev_(const char *job, const char *triangle, const int *n, double *a, const int *lda,
            double *values, double *work, const int *work_size, int *info, size_t job_length,
            size_t triangle_length);

typedef struct {
    uint64_t seed;
    double a[N * N], b[N * N], values[N], work[WORK];
    int pivots[N];
} Problem;

static void *solve(void *number) {
    Problem *problem = calloc(1, sizeof *problem);
    problem->seed = (uintptr_t)number;
    const int n = N;
    int info = 0;
    for (int i = 0; i < N * N; i++) {
        problem->a[i] = next_fraction(&problem->seed);
        problem->b[i] = next_fraction(&problem->seed);
    }
    dgesv_(&n, &n, problem->a, &n, problem->pivots, problem->b, &n, &info);
    require(info == 0);
    dsyev_("V", "U", &n, problem->b, &n, problem->values, problem->work, &(int){WORK}, &info, 1, 1);
    require(info == 0);
    free(problem);
    return NULL;
}

int main(void) {
    run_threads(THREADS, solve);
    /* Linked statically with threads, libgfortran crashes in its own clean-up. */
    _Exit(0);
}
