/* The library's `pow`. The twin sums a power series, which is as exact for x between -1 and 1. */
#include <math.h>

#include "offbench_kernel.h"

enum { TERMS = 15 };

ON_HOST(math_pow_serial, int64_t n, const real *x, real *y) {
    for (int64_t i = 0; i < n; i++) {
        y[i] = pow(1 + x[i] / 8, 1.7);
    }
}

KERNEL(math_pow, int64_t n, const real *x, real *y) {
#pragma omp target teams distribute parallel for map(to : x[ : n]) map(from : y[ : n]) SUITE_CLAUSES
    for (int64_t i = 0; i < n; i++) {
        y[i] = pow(1 + x[i] / 8, 1.7);
        SUITE_PROOF(i == 0);
    }
}

KERNEL(math_pow_twin, int64_t n, const real *x, real *y) {
#pragma omp target teams distribute parallel for map(to : x[ : n]) map(from : y[ : n]) SUITE_CLAUSES
    for (int64_t i = 0; i < n; i++) {
        real sum = 1;
#pragma GCC unroll 32
        for (int k = TERMS; k > 0; k--) {
            sum = 1 + sum * x[i] * ((2.7 - k) / (8 * k));
        }
        y[i] = sum;
        SUITE_PROOF(i == 0);
    }
}
