/* GSL integrates an oscillator and a Monte Carlo integral, and sorts, in each of two threads. */
#include "bench/traces/programs/input.h"

#include <gsl/gsl_monte_vegas.h>
#include <gsl/gsl_odeiv2.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_sort.h>
#include <math.h>

enum {
    DRAWS = 60000
};

static int van_der_pol(double time, const double *y, double *slope, void *unused) {
    (void)time, (void)unused;
    slope[0] = y[1];
    slope[1] = 5 * y[1] * (1 - y[0] * y[0]) - y[0];
    return 0;
}

static double lattice_walk(double *k, size_t dimensions, void *unused) {
    (void)dimensions, (void)unused;
    return 1 / (1.001 - cos(k[0]) * cos(k[1]) * cos(k[2]));
}

static void *compute(void *number) {
    gsl_odeiv2_system system = {van_der_pol, NULL, 2, NULL};
    gsl_odeiv2_driver *driver =
        gsl_odeiv2_driver_alloc_y_new(&system, gsl_odeiv2_step_rk8pd, 1e-6, 1e-10, 0);
    require(gsl_odeiv2_driver_apply(driver, &(double){0}, 1500, (double[]){1, 0}) == 0);

    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    gsl_rng_set(random, (uintptr_t)number);
    gsl_monte_function integrand = {lattice_walk, 3, NULL};
    require(gsl_monte_vegas_integrate(&integrand, (double[3]){0}, (double[]){M_PI, M_PI, M_PI}, 3,
                                      DRAWS / 2, random, gsl_monte_vegas_alloc(3), &(double){0},
                                      &(double){0}) == 0);

    double *draws = calloc(DRAWS, sizeof *draws);
    for (int i = 0; i < DRAWS; i++)
        draws[i] = gsl_ran_gaussian(random, 1);
    gsl_sort(draws, 1, DRAWS);
    free(draws);
    return NULL;
}

int main(void) {
    run_threads(2, compute);
}
