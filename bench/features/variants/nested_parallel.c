/* A `parallel` inside another. A GPU has no threads left for it, so it only costs calls into the
 * runtime. The twin's inner loop has no directive. */
#include "offbench_kernel.h"

enum { ROW = 4 };

ON_HOST(nested_parallel_serial, int64_t n, const real *x, real *y) {
    for (int64_t i = 0; i < n; i++) {
        y[i] = 2 * x[i] + 1;
    }
}

KERNEL(nested_parallel, int64_t n, const real *x, real *y) {
#pragma omp target teams distribute parallel for map(to : x[ : n]) map(from : y[ : n]) SUITE_CLAUSES
    for (int64_t first = 0; first < n; first += ROW) {
#pragma omp parallel for
        for (int64_t i = first; i < smaller(first + ROW, n); i++) {
            y[i] = 2 * x[i] + 1;
        }
        SUITE_PROOF(first == 0);
    }
}
