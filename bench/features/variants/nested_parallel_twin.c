/* The twin of nested_parallel.c. In one image with that, Clang would give it the same slow code. */
#include "offbench_kernel.h"

enum { ROW = 4, MOST = 16384, TEAMS = 16 };

KERNEL(nested_parallel_twin, int64_t n, const real *x, real *y) {
    n = smaller(n, MOST);
#pragma omp target teams distribute parallel for num_teams(SUITE_TEAMS(TEAMS)) map(to : x[ : n])   \
    map(from : y[ : n]) SUITE_CLAUSES
    for (int64_t first = 0; first < n; first += ROW) {
        for (int64_t i = first; i < smaller(first + ROW, n); i++) {
            y[i] = 2 * x[i] + 1;
        }
        SUITE_PROOF(first == 0);
    }
}
