/* A call of a function in a static library, which only optimisation at the link can inline. The
 * twin has the function's body in its loop. */
#include "offbench_kernel.h"

BEGIN_DECLARE_TARGET
real from_static_library(real value);
END_DECLARE_TARGET

ON_HOST(static_library_serial, int64_t n, const real *x, real *y) {
    for (int64_t i = 0; i < n; i++) {
        y[i] = 2 * x[i] + 1;
    }
}

KERNEL(static_library, int64_t n, const real *x, real *y) {
#pragma omp target teams distribute parallel for map(to : x[ : n]) map(from : y[ : n]) SUITE_CLAUSES
    for (int64_t i = 0; i < n; i++) {
        y[i] = from_static_library(x[i]);
        SUITE_PROOF(i == 0);
    }
}

KERNEL(static_library_twin, int64_t n, const real *x, real *y) {
#pragma omp target teams distribute parallel for map(to : x[ : n]) map(from : y[ : n]) SUITE_CLAUSES
    for (int64_t i = 0; i < n; i++) {
        y[i] = 2 * x[i] + 1;
        SUITE_PROOF(i == 0);
    }
}
