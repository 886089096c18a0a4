/* `atomic compare`, for the largest of some reals. In the twin, each result has one thread. */
#include "offbench_kernel.h"

enum { SHARING = 16 }; /* iterations that meet in each result */

ON_HOST(atomic_compare_serial, int64_t n, const real *x, real *y) {
    const int64_t places = divide_up(n, SHARING);
    for (int64_t i = 0; i < n; i++) {
        if (i < places || y[i % places] < x[i]) {
            y[i % places] = x[i];
        }
    }
}

KERNEL(atomic_compare, int64_t n, const real *x, real *y) {
    const int64_t places = divide_up(n, SHARING);
#pragma omp target teams distribute parallel for map(from : y[ : n]) SUITE_DEVICE
    for (int64_t i = 0; i < places; i++) {
        y[i] = -1;
    }
#pragma omp target teams distribute parallel for map(to : x[ : n]) map(y[ : n]) SUITE_CLAUSES
    for (int64_t i = 0; i < n; i++) {
        SUITE_PROOF(i == 0);
        real *largest = y + i % places;
        real own = x[i]; /* GCC 14 and 16 refuse a const here */
#pragma omp atomic compare
        if (*largest < own) {
            *largest = own;
        }
    }
}

KERNEL(atomic_compare_twin, int64_t n, const real *x, real *y) {
    const int64_t places = divide_up(n, SHARING);
#pragma omp target teams distribute parallel for map(from : y[ : n]) SUITE_DEVICE
    for (int64_t i = 0; i < places; i++) {
        y[i] = -1;
    }
#pragma omp target teams distribute parallel for map(to : x[ : n]) map(y[ : n]) SUITE_CLAUSES
    for (int64_t i = 0; i < places; i++) {
        for (int64_t j = i; j < n; j += places) {
            y[i] = y[i] < x[j] ? x[j] : y[i];
        }
        SUITE_PROOF(i == 0);
    }
}
