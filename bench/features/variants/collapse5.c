/* `collapse(5)`, with counters of 32 and of 64 bits. Each iteration recovers its counters by
 * dividing, since the sides are not known until it runs. The twin is one flat loop. */
#include "offbench_kernel.h"

ON_HOST(collapse5_serial, int64_t n, const real *x, real *y) {
    for (int64_t i = 0; i < n; i++) {
        y[i] = 2 * x[i] + 1;
    }
}

KERNEL(collapse5_int32, int64_t n, const real *x, real *y) {
    const int32_t side = 7 + (int32_t)(n % 2),
                  outer = (int32_t)divide_up(n, (int64_t)side * side * side * side);
#pragma omp target teams distribute parallel for collapse(5) map(to : x[ : n]) map(from : y[ : n]) \
    SUITE_CLAUSES
    for (int32_t i = 0; i < outer; i++) {
        for (int32_t j = 0; j < side; j++) {
            for (int32_t k = 0; k < side; k++) {
                for (int32_t l = 0; l < side; l++) {
                    for (int32_t m = 0; m < side; m++) {
                        const int32_t at = (((i * side + j) * side + k) * side + l) * side + m;
                        if (at < n) {
                            y[at] = 2 * x[at] + 1;
                        }
                        SUITE_PROOF(at == 0);
                    }
                }
            }
        }
    }
}

KERNEL(collapse5_int64, int64_t n, const real *x, real *y) {
    const int64_t side = 7 + (n % 2), outer = divide_up(n, side * side * side * side);
#pragma omp target teams distribute parallel for collapse(5) map(to : x[ : n]) map(from : y[ : n]) \
    SUITE_CLAUSES
    for (int64_t i = 0; i < outer; i++) {
        for (int64_t j = 0; j < side; j++) {
            for (int64_t k = 0; k < side; k++) {
                for (int64_t l = 0; l < side; l++) {
                    for (int64_t m = 0; m < side; m++) {
                        const int64_t at = (((i * side + j) * side + k) * side + l) * side + m;
                        if (at < n) {
                            y[at] = 2 * x[at] + 1;
                        }
                        SUITE_PROOF(at == 0);
                    }
                }
            }
        }
    }
}

KERNEL(collapse5_twin, int64_t n, const real *x, real *y) {
#pragma omp target teams distribute parallel for map(to : x[ : n]) map(from : y[ : n]) SUITE_CLAUSES
    for (int64_t i = 0; i < n; i++) {
        y[i] = 2 * x[i] + 1;
        SUITE_PROOF(i == 0);
    }
}
