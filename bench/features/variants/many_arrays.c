/* A short kernel while 10,000 other arrays are mapped, among which the runtime must find its own.
 * The twin is the same kernel with no others. */
#include "offbench_kernel.h"

enum { MOST = 4096, OTHERS = 10000, LENGTH = 8 };

/* Not timed. Maps the others, or releases them. */
ON_HOST(many_arrays_setting, int is_wanted, int device) {
    static real others[OTHERS * 2 * LENGTH];
    static int is_set;
    for (int64_t i = 0; i < OTHERS && is_wanted != is_set; i++) {
        if (is_wanted) {
#pragma omp target enter data map(alloc : others[i * 2 * LENGTH : LENGTH]) device(device)
        } else {
#pragma omp target exit data map(release : others[i * 2 * LENGTH : LENGTH]) device(device)
        }
    }
    is_set = is_wanted;
    (void)others;
}

ON_HOST(many_arrays_serial, int64_t n, const real *x, real *y) {
    for (int64_t i = 0; i < smaller(n, MOST); i++) {
        y[i] = 2 * x[i] + 1;
    }
}

KERNEL(many_arrays, int64_t n, const real *x, real *y) {
    n = smaller(n, MOST);
#pragma omp target teams distribute parallel for map(to : x[ : n]) map(from : y[ : n]) SUITE_CLAUSES
    for (int64_t i = 0; i < n; i++) {
        y[i] = 2 * x[i] + 1;
        SUITE_PROOF(i == 0);
    }
}

KERNEL(many_arrays_twin, int64_t n, const real *x, real *y) {
    n = smaller(n, MOST);
#pragma omp target teams distribute parallel for map(to : x[ : n]) map(from : y[ : n]) SUITE_CLAUSES
    for (int64_t i = 0; i < n; i++) {
        y[i] = 2 * x[i] + 1;
        SUITE_PROOF(i == 0);
    }
}
