/* Four reductions in one loop. The twin has a loop for each, so a cost under 1 is a gain. y has
 * room for four results at any n. */
#include "offbench_kernel.h"

ON_HOST(several_reductions_serial, int64_t n, const real *x, real *y) {
    real sum = 0, squares = 0, least = 1, most = -1;
    for (int64_t i = 0; i < n; i++) {
        sum += x[i] + 1;
        squares += x[i] * x[i];
        least = x[i] < least ? x[i] : least;
        most = x[i] > most ? x[i] : most;
    }
    y[0] = sum, y[1] = squares, y[2] = least, y[3] = most;
}

KERNEL(several_reductions, int64_t n, const real *x, real *y) {
    real sum = 0, squares = 0, least = 1, most = -1;
#pragma omp target teams distribute parallel for reduction(+ : sum, squares)                       \
    reduction(min : least) reduction(max : most) map(to : x[ : n]) SUITE_CLAUSES
    for (int64_t i = 0; i < n; i++) {
        sum += x[i] + 1;
        squares += x[i] * x[i];
        least = x[i] < least ? x[i] : least;
        most = x[i] > most ? x[i] : most;
        SUITE_PROOF(i == 0);
    }
    y[0] = sum, y[1] = squares, y[2] = least, y[3] = most;
#pragma omp target update to(y[ : 4]) SUITE_DEVICE
}

KERNEL(several_reductions_twin, int64_t n, const real *x, real *y) {
    real sum = 0, squares = 0, least = 1, most = -1;
#pragma omp target teams distribute parallel for reduction(+ : sum) map(to : x[ : n]) SUITE_CLAUSES
    for (int64_t i = 0; i < n; i++) {
        sum += x[i] + 1;
        SUITE_PROOF(i == 0);
    }
#pragma omp target teams distribute parallel for reduction(+ : squares) map(to : x[ : n])          \
    SUITE_CLAUSES
    for (int64_t i = 0; i < n; i++) {
        squares += x[i] * x[i];
        SUITE_PROOF(i == 0);
    }
#pragma omp target teams distribute parallel for reduction(min : least) map(to : x[ : n])          \
    SUITE_CLAUSES
    for (int64_t i = 0; i < n; i++) {
        least = x[i] < least ? x[i] : least;
        SUITE_PROOF(i == 0);
    }
#pragma omp target teams distribute parallel for reduction(max : most) map(to : x[ : n])           \
    SUITE_CLAUSES
    for (int64_t i = 0; i < n; i++) {
        most = x[i] > most ? x[i] : most;
        SUITE_PROOF(i == 0);
    }
    y[0] = sum, y[1] = squares, y[2] = least, y[3] = most;
#pragma omp target update to(y[ : 4]) SUITE_DEVICE
}
