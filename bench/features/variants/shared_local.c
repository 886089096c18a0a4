/* A team's local array, shared with a `parallel`. Other threads can't read a GPU thread's stack, so
 * the compiler must move the array elsewhere. In the twin, each thread works out its own weight. */
#include "offbench_kernel.h"

enum { ROW = 1024 };

ON_HOST(shared_local_serial, int64_t n, const real *x, real *y) {
    for (int64_t i = 0; i < n; i++) {
        y[i] = x[i] * (x[i / ROW * ROW] + (real)(i % 2));
    }
}

KERNEL(shared_local, int64_t n, const real *x, real *y) {
#pragma omp target teams distribute map(to : x[ : n]) map(from : y[ : n]) SUITE_CLAUSES
    for (int64_t first = 0; first < n; first += ROW) {
        real weights[2] = {x[first], x[first] + 1};
#pragma omp parallel for shared(weights)
        for (int64_t i = first; i < smaller(first + ROW, n); i++) {
            y[i] = x[i] * weights[i % 2];
            SUITE_PROOF(i == 0);
        }
    }
}

KERNEL(shared_local_twin, int64_t n, const real *x, real *y) {
#pragma omp target teams distribute map(to : x[ : n]) map(from : y[ : n]) SUITE_CLAUSES
    for (int64_t first = 0; first < n; first += ROW) {
#pragma omp parallel for
        for (int64_t i = first; i < smaller(first + ROW, n); i++) {
            y[i] = x[i] * (x[first] + (real)(i % 2));
            SUITE_PROOF(i == 0);
        }
    }
}
