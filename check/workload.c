#include "check/workload.h"

#include "base/error.h"

#include <inttypes.h>
#include <math.h>
#include <time.h>

enum {
    N_ROUNDS = 10, /* the kernels take turns, so that a disturbance does not fall on one alone */
    SLED = TD_N_KERNELS, /* in place of a kernel's number */
};

static const double longest_probe = 0.005; /* in seconds */

static uint64_t now(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static uint64_t nanoseconds_for(unsigned kernel, uint64_t steps, clockid_t clock) {
    uint64_t start = now(clock);
    if (kernel == SLED)
        td_run_sled(steps);
    else
        td_run_kernel(kernel, steps);
    return now(clock) - start;
}

static uint64_t steps_for(unsigned kernel, double seconds) {
    nanoseconds_for(kernel, 1, CLOCK_THREAD_CPUTIME_ID); /* the first step faults pages in */
    for (uint64_t steps = 1;; steps *= 2) {
        double took = 1e-9 * (double)nanoseconds_for(kernel, steps, CLOCK_THREAD_CPUTIME_ID);
        if (took >= fmin(seconds, longest_probe))
            return (uint64_t)ceil((double)steps * seconds / took);
    }
}

static char *join_numbers(const uint64_t *numbers, size_t count) {
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(text, "%s%" PRIu64, i ? "," : "", numbers[i]);
    return g_string_free(text, FALSE);
}

static bool split_numbers(const char *text, uint64_t *numbers, size_t count) {
    g_auto(GStrv) parts = g_strsplit(text, ",", -1);
    bool valid = g_strv_length(parts) == count;
    for (size_t i = 0; valid && i < count; i++)
        valid =
            g_ascii_string_to_unsigned(g_strstrip(parts[i]), 10, 0, INT64_MAX, &numbers[i], NULL);
    return valid;
}

char *td_size_kernels(double seconds) {
    uint64_t steps[TD_N_KERNELS];
    for (unsigned kernel = 0; kernel < TD_N_KERNELS; kernel++)
        steps[kernel] = steps_for(kernel, seconds / N_ROUNDS);
    td_release_kernels();
    return join_numbers(steps, TD_N_KERNELS);
}

char *td_size_sled(double seconds) {
    return join_numbers((uint64_t[]){steps_for(SLED, seconds)}, 1);
}

char *td_do_work(const char *work, GError **error) {
    uint64_t steps[TD_N_KERNELS];
    if (split_numbers(work, steps, 1)) {
        TdSled sled = td_run_sled(steps[0]);
        return join_numbers((uint64_t[]){sled.start, sled.instruction_size}, 2);
    }
    if (!split_numbers(work, steps, TD_N_KERNELS)) {
        g_set_error(error, TD_ERROR, TD_ERROR_USAGE,
                    "--workload takes the steps of each of the %d kernels, with commas between",
                    TD_N_KERNELS);
        return NULL;
    }
    uint64_t quickest[TD_N_KERNELS];
    for (unsigned round = 0; round < N_ROUNDS; round++) {
        for (unsigned kernel = 0; kernel < TD_N_KERNELS; kernel++) {
            uint64_t took = nanoseconds_for(kernel, steps[kernel], CLOCK_MONOTONIC);
            quickest[kernel] = round ? MIN(quickest[kernel], took) : took;
        }
    }
    td_release_kernels();
    return join_numbers(quickest, TD_N_KERNELS);
}

bool td_read_kernel_times(const char *line, double seconds[TD_N_KERNELS]) {
    uint64_t nanoseconds[TD_N_KERNELS];
    if (!split_numbers(line, nanoseconds, TD_N_KERNELS))
        return false;
    for (size_t i = 0; i < TD_N_KERNELS; i++)
        seconds[i] = (double)nanoseconds[i] / 1e9;
    return true;
}

bool td_read_sled(const char *line, TdSled *sled) {
    uint64_t numbers[2];
    if (!split_numbers(line, numbers, 2) || numbers[1] == 0)
        return false;
    *sled = (TdSled){numbers[0], numbers[1]};
    return true;
}
