/* Preconditioned conjugate gradients on a random graph: kernels that each run for long. The
 * arguments are the number of unknowns and of steps. */
#include "bench/traces/programs/input.h"

#define KERNEL static __attribute__((noinline))

enum {
    ROW_LENGTH = 9, /* on average */
    STEPS_PER_RESTART = 40,
};

typedef struct {
    long n;
    int *start, *column;
    double *value, *diagonal;
} Matrix;

KERNEL void multiply(const Matrix *a, const double *x, double *y) {
    for (long i = 0; i < a->n; i++) {
        double sum = 0;
        for (int j = a->start[i]; j < a->start[i + 1]; j++)
            sum += a->value[j] * x[a->column[j]];
        y[i] = sum;
    }
}

KERNEL double dot(long n, const double *x, const double *y) {
    double sum = 0;
    for (long i = 0; i < n; i++)
        sum += x[i] * y[i];
    return sum;
}

KERNEL void axpby(long n, double a, const double *x, double b, double *y) {
    for (long i = 0; i < n; i++)
        y[i] = a * x[i] + b * y[i];
}

KERNEL void jacobi(const Matrix *a, const double *r, double *z) {
    for (long i = 0; i < a->n; i++)
        z[i] = r[i] / a->diagonal[i];
}

KERNEL Matrix assemble(long n, uint64_t *seed) {
    Matrix a = {n, calloc(n + 1, sizeof(int)), calloc(2 * n * ROW_LENGTH, sizeof(int)),
                calloc(2 * n * ROW_LENGTH, sizeof(double)), calloc(n, sizeof(double))};
    for (int i = 0, at = 0; i < n; a.start[++i] = at) {
        int others = ROW_LENGTH / 2 + (int)(next_random(seed) % ROW_LENGTH);
        for (int j = 0; j < others; j++, at++) {
            a.column[at] = (int)(next_random(seed) % n);
            a.value[at] = -1;
        }
        a.column[at] = i;
        a.value[at++] = a.diagonal[i] = others + 0.01;
    }
    return a;
}

int main(int argc, char **argv) {
    require(argc == 3);
    long n = strtol(argv[1], NULL, 10);
    uint64_t seed = 1;
    Matrix a = assemble(n, &seed);
    double *x = calloc(5 * n, sizeof *x);
    double *r = x + n, *z = r + n, *p = z + n, *q = p + n;
    double before = 1;
    for (long step = 0, steps = strtol(argv[2], NULL, 10); step < steps; step++) {
        for (long i = 0; step % STEPS_PER_RESTART == 0 && i < n; i++) {
            r[i] = next_fraction(&seed);
            p[i] = 0;
        }
        jacobi(&a, r, z);
        double rho = dot(n, r, z);
        axpby(n, 1, z, rho / before, p);
        multiply(&a, p, q);
        double alpha = rho / dot(n, p, q);
        axpby(n, alpha, p, 1, x);
        axpby(n, -alpha, q, 1, r);
        before = rho;
    }
    printf("%g\n", dot(n, x, x));
}
