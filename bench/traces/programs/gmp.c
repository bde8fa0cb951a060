/* GMP multiplies, takes roots of and prints large numbers, and looks for primes. */
#include <gmp.h>
#include <stdlib.h>

int main(void) {
    mpz_t a, b;
    mpz_inits(a, b, NULL);
    mpz_fac_ui(a, 80000);
    mpz_fib_ui(b, 1000000);
    mpz_mul(a, a, b);
    mpz_sqrt(b, a);
    free(mpz_get_str(NULL, 10, b));
    mpz_ui_pow_ui(a, 10, 200);
    for (int i = 0; i < 4; i++)
        mpz_nextprime(a, a);
    mpz_clears(a, b, NULL);
}
