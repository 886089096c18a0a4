/* A product and a quotient of C's complex numbers, which must allow for infinities and overflow.
 * The twin writes out the textbook's formulas on pairs of reals. */
#include <complex.h>

#include "offbench_kernel.h"

ON_HOST(complex_numbers_serial, int64_t n, const real *x, real *y) {
    for (int64_t i = 0; i < n; i++) {
        const double complex z = x[i] + I, w = 2 + x[i] * I, result = z * z / w;
        y[i] = creal(result) + cimag(result);
    }
}

KERNEL(complex_numbers, int64_t n, const real *x, real *y) {
#pragma omp target teams distribute parallel for map(to : x[ : n]) map(from : y[ : n]) SUITE_CLAUSES
    for (int64_t i = 0; i < n; i++) {
        const double complex z = x[i] + I, w = 2 + x[i] * I, result = z * z / w;
        y[i] = creal(result) + cimag(result);
        SUITE_PROOF(i == 0);
    }
}

KERNEL(complex_numbers_twin, int64_t n, const real *x, real *y) {
#pragma omp target teams distribute parallel for map(to : x[ : n]) map(from : y[ : n]) SUITE_CLAUSES
    for (int64_t i = 0; i < n; i++) {
        const real re = x[i] * x[i] - 1, im = 2 * x[i], norm = 4 + x[i] * x[i];
        y[i] = (2 * re + im * x[i]) / norm + (2 * im - re * x[i]) / norm;
        SUITE_PROOF(i == 0);
    }
}
