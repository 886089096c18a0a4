/* `collapse(2)`, with counters of 32 and of 64 bits. Each iteration recovers its counters by
 * dividing, since the sides are not known until it runs. The twin is one flat loop. */
#include "offbench_kernel.h"

ON_HOST(collapse2_serial, int64_t n, const real *x, real *y) {
    for (int64_t i = 0; i < n; i++) {
        y[i] = 2 * x[i] + 1;
    }
}

KERNEL(collapse2_int32, int64_t n, const real *x, real *y) {
    const int32_t side = 7 + (int32_t)(n % 2), outer = (int32_t)divide_up(n, side);
#pragma omp target teams distribute parallel for collapse(2) map(to : x[ : n]) map(from : y[ : n]) \
    SUITE_CLAUSES
    for (int32_t i = 0; i < outer; i++) {
        for (int32_t j = 0; j < side; j++) {
            const int32_t at = i * side + j;
            if (at < n) {
                y[at] = 2 * x[at] + 1;
            }
            SUITE_PROOF(at == 0);
        }
    }
}

KERNEL(collapse2_int64, int64_t n, const real *x, real *y) {
    const int64_t side = 7 + (n % 2), outer = divide_up(n, side);
#pragma omp target teams distribute parallel for collapse(2) map(to : x[ : n]) map(from : y[ : n]) \
    SUITE_CLAUSES
    for (int64_t i = 0; i < outer; i++) {
        for (int64_t j = 0; j < side; j++) {
            const int64_t at = i * side + j;
            if (at < n) {
                y[at] = 2 * x[at] + 1;
            }
            SUITE_PROOF(at == 0);
        }
    }
}

KERNEL(collapse2_twin, int64_t n, const real *x, real *y) {
#pragma omp target teams distribute parallel for map(to : x[ : n]) map(from : y[ : n]) SUITE_CLAUSES
    for (int64_t i = 0; i < n; i++) {
        y[i] = 2 * x[i] + 1;
        SUITE_PROOF(i == 0);
    }
}
