/* `schedule(static)`, which gives each thread one block of its team's iterations. The twin leaves
 * the choice to the compiler. */
#include "offbench_kernel.h"

ON_HOST(schedule_static_serial, int64_t n, const real *x, real *y) {
    for (int64_t i = 0; i < n; i++) {
        y[i] = 2 * x[i] + 1;
    }
}

KERNEL(schedule_static, int64_t n, const real *x, real *y) {
#pragma omp target teams distribute parallel for schedule(static) map(to : x[ : n])                \
    map(from : y[ : n]) SUITE_CLAUSES
    for (int64_t i = 0; i < n; i++) {
        y[i] = 2 * x[i] + 1;
        SUITE_PROOF(i == 0);
    }
}

KERNEL(schedule_static_twin, int64_t n, const real *x, real *y) {
#pragma omp target teams distribute parallel for map(to : x[ : n]) map(from : y[ : n]) SUITE_CLAUSES
    for (int64_t i = 0; i < n; i++) {
        y[i] = 2 * x[i] + 1;
        SUITE_PROOF(i == 0);
    }
}
