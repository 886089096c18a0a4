/* `atomic` addition of reals. In the twin, each result has one thread. */
#include "offbench_kernel.h"

enum { SHARING = 16 }; /* iterations that meet in each result */

ON_HOST(atomic_add_serial, int64_t n, const real *x, real *y) {
    const int64_t places = divide_up(n, SHARING);
    for (int64_t i = 0; i < n; i++) {
        y[i % places] = (i < places ? 0 : y[i % places]) + x[i];
    }
}

KERNEL(atomic_add, int64_t n, const real *x, real *y) {
    const int64_t places = divide_up(n, SHARING);
#pragma omp target teams distribute parallel for map(from : y[ : n]) SUITE_DEVICE
    for (int64_t i = 0; i < places; i++) {
        y[i] = 0;
    }
#pragma omp target teams distribute parallel for map(to : x[ : n]) map(y[ : n]) SUITE_CLAUSES
    for (int64_t i = 0; i < n; i++) {
#pragma omp atomic
        y[i % places] += x[i];
        SUITE_PROOF(i == 0);
    }
}

KERNEL(atomic_add_twin, int64_t n, const real *x, real *y) {
    const int64_t places = divide_up(n, SHARING);
#pragma omp target teams distribute parallel for map(from : y[ : n]) SUITE_DEVICE
    for (int64_t i = 0; i < places; i++) {
        y[i] = 0;
    }
#pragma omp target teams distribute parallel for map(to : x[ : n]) map(y[ : n]) SUITE_CLAUSES
    for (int64_t i = 0; i < places; i++) {
        for (int64_t j = i; j < n; j += places) {
            y[i] += x[j];
        }
        SUITE_PROOF(i == 0);
    }
}
