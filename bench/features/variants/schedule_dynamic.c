/* `schedule(dynamic)`, which asks the runtime for each iteration. Under Clang 19 it crashes on a
 * large grid, so this one is small. The twin leaves the choice to the compiler. */
#include "offbench_kernel.h"

enum { MOST = 65536, TEAMS = 16 };

ON_HOST(schedule_dynamic_serial, int64_t n, const real *x, real *y) {
    for (int64_t i = 0; i < smaller(n, MOST); i++) {
        y[i] = 2 * x[i] + 1;
    }
}

KERNEL(schedule_dynamic, int64_t n, const real *x, real *y) {
    n = smaller(n, MOST);
#pragma omp target teams distribute parallel for num_teams(SUITE_TEAMS(TEAMS)) schedule(dynamic)   \
    map(to : x[ : n]) map(from : y[ : n]) SUITE_CLAUSES
    for (int64_t i = 0; i < n; i++) {
        y[i] = 2 * x[i] + 1;
        SUITE_PROOF(i == 0);
    }
}

KERNEL(schedule_dynamic_twin, int64_t n, const real *x, real *y) {
    n = smaller(n, MOST);
#pragma omp target teams distribute parallel for num_teams(SUITE_TEAMS(TEAMS)) map(to : x[ : n])   \
    map(from : y[ : n]) SUITE_CLAUSES
    for (int64_t i = 0; i < n; i++) {
        y[i] = 2 * x[i] + 1;
        SUITE_PROOF(i == 0);
    }
}
