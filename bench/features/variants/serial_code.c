/* Serial code between `teams` and `parallel`. It might call `printf`, so Clang runs the kernel in
 * generic mode, where one thread wakes the others for each row. The twin is one combined loop. */
#include <stdio.h>

#include "offbench_kernel.h"

enum { ROW = 1024 };

ON_HOST(serial_code_serial, int64_t n, const real *x, real *y) {
    for (int64_t i = 0; i < n; i++) {
        y[i] = (x[i / ROW * ROW] + 1) * x[i];
    }
}

KERNEL(serial_code, int64_t n, const real *x, real *y) {
#pragma omp target teams distribute map(to : x[ : n]) map(from : y[ : n]) SUITE_CLAUSES
    for (int64_t first = 0; first < n; first += ROW) {
        const real weight = x[first] + 1;
        if (weight < 0) {
            printf("a weight of %g\n", weight);
        }
#pragma omp parallel for
        for (int64_t i = first; i < smaller(first + ROW, n); i++) {
            y[i] = weight * x[i];
            SUITE_PROOF(i == 0);
        }
    }
}
