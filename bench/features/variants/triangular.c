/* `collapse` of a nest whose inner bound is the outer counter. The twin collapses the whole square,
 * and skips its upper half. */
#include <math.h>

#include "offbench_kernel.h"

static int side_for(int64_t n) {
    return (int)sqrt((double)n);
}

ON_HOST(triangular_serial, int64_t n, const real *x, real *y) {
    const int side = side_for(n);
    for (int row = 0; row < side; row++) {
        for (int column = 0; column <= row; column++) {
            y[row * side + column] = 2 * x[row * side + column] + 1;
        }
    }
}

KERNEL(triangular, int64_t n, const real *x, real *y) {
    const int side = side_for(n);
#pragma omp target teams distribute parallel for collapse(2) map(to : x[ : n]) map(y[ : n])        \
    SUITE_CLAUSES
    for (int row = 0; row < side; row++) {
        for (int column = 0; column <= row; column++) {
            y[row * side + column] = 2 * x[row * side + column] + 1;
            SUITE_PROOF(row + column == 0);
        }
    }
}

KERNEL(triangular_twin, int64_t n, const real *x, real *y) {
    const int side = side_for(n);
#pragma omp target teams distribute parallel for collapse(2) map(to : x[ : n]) map(y[ : n])        \
    SUITE_CLAUSES
    for (int row = 0; row < side; row++) {
        for (int column = 0; column < side; column++) {
            if (column <= row) {
                y[row * side + column] = 2 * x[row * side + column] + 1;
            }
            SUITE_PROOF(row + column == 0);
        }
    }
}
