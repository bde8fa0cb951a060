/* FFTW transforms a volume and a signal of awkward length, back and forth. */
#include "bench/traces/programs/input.h"

#include <fftw3.h>

static void transform(int rank, const int *sizes, int times) {
    size_t n = 1;
    for (int i = 0; i < rank; i++)
        n *= sizes[i];
    fftw_complex *data = fftw_alloc_complex(n);
    fftw_plan forth = fftw_plan_dft(rank, sizes, data, data, FFTW_FORWARD, FFTW_ESTIMATE);
    fftw_plan back = fftw_plan_dft(rank, sizes, data, data, FFTW_BACKWARD, FFTW_ESTIMATE);
    uint64_t seed = 1;
    for (size_t i = 0; i < n; i++)
        data[i][0] = data[i][1] = next_fraction(&seed);
    for (int i = 0; i < times; i++) {
        fftw_execute(forth);
        fftw_execute(back);
    }
    fftw_free(data);
}

int main(void) {
    transform(3, (int[]){48, 60, 64}, 6);
    transform(1, (int[]){3 * 7 * 4096}, 8);
}
