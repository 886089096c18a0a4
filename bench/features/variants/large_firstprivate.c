/* `firstprivate` of an array of 2 KiB, of which every thread then has a copy. The twin maps it, and
 * all threads read that one. */
#include "offbench_kernel.h"

enum { LENGTH = 256 };

static void fill_table(real table[LENGTH]) {
    for (int i = 0; i < LENGTH; i++) {
        table[i] = (real)(i + 1);
    }
}

ON_HOST(large_firstprivate_serial, int64_t n, const real *x, real *y) {
    real table[LENGTH];
    fill_table(table);
    for (int64_t i = 0; i < n; i++) {
        y[i] = x[i] * table[i % LENGTH];
    }
}

KERNEL(large_firstprivate, int64_t n, const real *x, real *y) {
    real table[LENGTH];
    fill_table(table);
#pragma omp target teams distribute parallel for firstprivate(table) map(to : x[ : n])             \
    map(from : y[ : n]) SUITE_CLAUSES
    for (int64_t i = 0; i < n; i++) {
        y[i] = x[i] * table[i % LENGTH];
        SUITE_PROOF(i == 0);
    }
}

KERNEL(large_firstprivate_twin, int64_t n, const real *x, real *y) {
    real table[LENGTH];
    fill_table(table);
#pragma omp target teams distribute parallel for map(to : table) map(to : x[ : n])                 \
    map(from : y[ : n]) SUITE_CLAUSES
    for (int64_t i = 0; i < n; i++) {
        y[i] = x[i] * table[i % LENGTH];
        SUITE_PROOF(i == 0);
    }
}
