/* A `parallel` inside another. A GPU has no threads left for it, so it only costs calls into the
 * runtime. LLVM's takes memory from the GPU's heap for each thread, and crashes on a large grid, so
 * this one is small. The twin's inner loop has no directive. */
#include "offbench_kernel.h"

enum { ROW = 4, MOST = 16384, TEAMS = 16 };

ON_HOST(nested_parallel_serial, int64_t n, const real *x, real *y) {
    for (int64_t i = 0; i < smaller(n, MOST); i++) {
        y[i] = 2 * x[i] + 1;
    }
}

KERNEL(nested_parallel, int64_t n, const real *x, real *y) {
    n = smaller(n, MOST);
#pragma omp target teams distribute parallel for num_teams(SUITE_TEAMS(TEAMS)) map(to : x[ : n])   \
    map(from : y[ : n]) SUITE_CLAUSES
    for (int64_t first = 0; first < n; first += ROW) {
#pragma omp parallel for
        for (int64_t i = first; i < smaller(first + ROW, n); i++) {
            y[i] = 2 * x[i] + 1;
        }
        SUITE_PROOF(first == 0);
    }
}
