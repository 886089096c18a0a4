/* The twin of serial_code.c. In one image with that, Clang would give it the same slow code. */
#include "offbench_kernel.h"

enum { ROW = 1024 };

KERNEL(serial_code_twin, int64_t n, const real *x, real *y) {
#pragma omp target teams distribute parallel for map(to : x[ : n]) map(from : y[ : n]) SUITE_CLAUSES
    for (int64_t i = 0; i < n; i++) {
        y[i] = (x[i / ROW * ROW] + 1) * x[i];
        SUITE_PROOF(i == 0);
    }
}
