/* Two `schedule` clauses. `static` gives each thread one block, so neighbours read far apart, and
 * `dynamic` asks the runtime for each iteration. The twin leaves the choice to the compiler. */
#include "offbench_kernel.h"

ON_HOST(schedule_serial, int64_t n, const real *x, real *y) {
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

KERNEL(schedule_dynamic, int64_t n, const real *x, real *y) {
#pragma omp target teams distribute parallel for schedule(dynamic) map(to : x[ : n])               \
    map(from : y[ : n]) SUITE_CLAUSES
    for (int64_t i = 0; i < n; i++) {
        y[i] = 2 * x[i] + 1;
        SUITE_PROOF(i == 0);
    }
}

KERNEL(schedule_twin, int64_t n, const real *x, real *y) {
#pragma omp target teams distribute parallel for map(to : x[ : n]) map(from : y[ : n]) SUITE_CLAUSES
    for (int64_t i = 0; i < n; i++) {
        y[i] = 2 * x[i] + 1;
        SUITE_PROOF(i == 0);
    }
}
