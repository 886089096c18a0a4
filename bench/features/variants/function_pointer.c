/* A call through a pointer, which the kernel takes from a table on the device. The twin chooses
 * between two direct calls. */
#include "offbench_kernel.h"

BEGIN_DECLARE_TARGET
static real doubled(real value) {
    return 2 * value;
}

static real squared(real value) {
    return value * value;
}

real (*function_table[])(real) = {doubled, squared};
END_DECLARE_TARGET

ON_HOST(function_pointer_serial, int64_t n, const real *x, real *y) {
    for (int64_t i = 0; i < n; i++) {
        y[i] = i < n / 2 ? x[i] * x[i] : 2 * x[i];
    }
}

KERNEL(function_pointer, int64_t n, const real *x, real *y) {
#pragma omp target teams distribute parallel for map(to : x[ : n]) map(from : y[ : n]) SUITE_CLAUSES
    for (int64_t i = 0; i < n; i++) {
        y[i] = function_table[i < n / 2](x[i]);
        SUITE_PROOF(i == 0);
    }
}

KERNEL(function_pointer_twin, int64_t n, const real *x, real *y) {
#pragma omp target teams distribute parallel for map(to : x[ : n]) map(from : y[ : n]) SUITE_CLAUSES
    for (int64_t i = 0; i < n; i++) {
        y[i] = i < n / 2 ? squared(x[i]) : doubled(x[i]);
        SUITE_PROOF(i == 0);
    }
}
