/* The library's `sin`. The twin sums a power series, which is as exact for x between -1 and 1. */
#include <math.h>

#include "offbench_kernel.h"

enum { TERMS = 9 };

ON_HOST(math_sin_serial, int64_t n, const real *x, real *y) {
    for (int64_t i = 0; i < n; i++) {
        y[i] = sin(x[i]);
    }
}

KERNEL(math_sin, int64_t n, const real *x, real *y) {
#pragma omp target teams distribute parallel for map(to : x[ : n]) map(from : y[ : n]) SUITE_CLAUSES
    for (int64_t i = 0; i < n; i++) {
        y[i] = sin(x[i]);
        SUITE_PROOF(i == 0);
    }
}

KERNEL(math_sin_twin, int64_t n, const real *x, real *y) {
#pragma omp target teams distribute parallel for map(to : x[ : n]) map(from : y[ : n]) SUITE_CLAUSES
    for (int64_t i = 0; i < n; i++) {
        real sum = 1;
#pragma GCC unroll 32
        for (int k = TERMS; k > 0; k--) {
            sum = 1 - sum * x[i] * x[i] * (1.0 / (2 * k * (2 * k + 1)));
        }
        y[i] = x[i] * sum;
        SUITE_PROOF(i == 0);
    }
}
