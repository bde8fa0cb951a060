/* Shapes of control flow. A comment on a loop's line gives its depth. */
#include <assert.h>
#include <stdlib.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

int work(int value);
__attribute__((cold)) void complain(int value);
__attribute__((noreturn)) void give_up(int value);

void nest(int n, double *a, const double *b, const double *c) {
    for (int i = 0; i < n; i++)           /* depth 1 */
        for (int j = 0; j < n; j++) {     /* depth 2 */
            for (int k = 0; k < n; k++) { /* depth 3 */
                a[i * n + j] += b[i * n + k] * c[k * n + j];
            }
        }
}

int siblings(int n) {
    int sum = 0;
    for (int i = 0; i < n; i++) { /* depth 1 */
        sum += work(i);
    }
    while (work(sum)) { /* depth 1 */
        sum += 3;
    }
    do {
        sum = work(sum);
    } while (sum > n); /* depth 1 */
    return sum;
}

int leaves_early(const int *values, int n) {
    int sum = 0;
    for (int i = 0; i < n; i++) { /* depth 1 */
        if (values[i] == 7)
            continue;
        if (work(values[i]) < 0)
            break;
        sum += work(sum);
    }
    return sum;
}

#define CASES(value)                                                                               \
    case 0:                                                                                        \
        sum += work(1);                                                                            \
        break;                                                                                     \
    case 1:                                                                                        \
        sum ^= work(sum);                                                                          \
        break;                                                                                     \
    case 2:                                                                                        \
        sum -= work(value);                                                                        \
        break;                                                                                     \
    case 3:                                                                                        \
        sum *= work(9);                                                                            \
        break;                                                                                     \
    case 4:                                                                                        \
        sum |= work(sum + 2);                                                                      \
        break;                                                                                     \
    case 5:                                                                                        \
        sum &= work(sum * 5);                                                                      \
        break;

int interpret(const unsigned char *program, int n) {
    int sum = 0;
    for (int i = 0; i < n; i++) { /* depth 1 */
        switch (program[i]) {
            CASES(i)
        case 6:
            while (work(sum)) { /* depth 2 */
                sum++;
            }
            break;
        case 7:
            switch (work(i)) { CASES(n) }
            break;
        default:
            return sum;
        }
    }
    return sum;
}

int unchecked_switch(const int *program, int n) {
    int sum = 0;
    for (int i = 0; i < n; i++) { /* depth 1 */
        switch (program[i]) {
            CASES(i)
        default:
            __builtin_unreachable();
        }
    }
    return sum;
}

int with_cold_part(int n) {
    int sum = 0;
    if (n == 99)
        complain(n);
    for (int i = 0; i < n; i++) { /* depth 1 */
        if (work(i) == 42)
            complain(sum++);
        sum += work(sum);
    }
    return sum;
}

int without_loops(int a, int b) {
    assert(a != 5);
    if (__builtin_expect(work(a) == 3, 0))
        b = work(b + 1);
    if (work(b) == 9)
        give_up(b);
    if (__builtin_expect(work(a) == 4, 0))
        a = work(a + 2);
    if (work(a + b) == 11)
        exit(1);
    return work(a) + b;
}
