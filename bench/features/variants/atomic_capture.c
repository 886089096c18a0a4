/* `atomic capture`, by which each iteration takes the next slot of a list. The lists' lengths come
 * first in y. In the twin, each list has one thread. */
#include "offbench_kernel.h"

enum { SHARING = 16 }; /* iterations that meet in each list */

ON_HOST(atomic_capture_serial, int64_t n, const real *x, real *y) {
    const int64_t lists = divide_up(n, SHARING + 1);
    for (int64_t i = 0; i < n; i++) {
        y[i] = i < lists ? (real)divide_up(n - lists - i, lists) : x[i % lists];
    }
}

KERNEL(atomic_capture, int64_t n, const real *x, real *y) {
    const int64_t lists = divide_up(n, SHARING + 1);
#pragma omp target teams distribute parallel for map(from : y[ : n]) SUITE_DEVICE
    for (int64_t i = 0; i < lists; i++) {
        y[i] = 0;
    }
#pragma omp target teams distribute parallel for map(to : x[ : n]) map(y[ : n]) SUITE_CLAUSES
    for (int64_t i = 0; i < n; i++) {
        if (i >= lists) {
            real taken = 0;
#pragma omp atomic capture
            taken = y[i % lists] += 1;
            y[(int64_t)taken * lists + i % lists] = x[i % lists];
        }
        SUITE_PROOF(i == 0);
    }
}

KERNEL(atomic_capture_twin, int64_t n, const real *x, real *y) {
    const int64_t lists = divide_up(n, SHARING + 1);
#pragma omp target teams distribute parallel for map(from : y[ : n]) SUITE_DEVICE
    for (int64_t i = 0; i < lists; i++) {
        y[i] = 0;
    }
#pragma omp target teams distribute parallel for map(to : x[ : n]) map(y[ : n]) SUITE_CLAUSES
    for (int64_t i = 0; i < lists; i++) {
        for (int64_t j = i + lists; j < n; j += lists) {
            const real taken = y[i] += 1;
            y[(int64_t)taken * lists + i] = x[i];
        }
        SUITE_PROOF(i == 0);
    }
}
