/* The sum of n elements.
 *
 *     for each i
 *         sum += x[i];
 *
 * The `reduction` clause does it all. `total` is the host's. */
#include "offbench_kernel.h"

KERNEL(reduce_plain_sum, int64_t n, const real *x, real *total) {
    real sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) map(sum) is_device_ptr(x)      \
    SUITE_CLAUSES SUITE_GEOMETRY
    for (int64_t i = 0; i < n; i++) {
        sum += x[i];
        SUITE_PROOF(i == 0);
    }
    *total = sum;
}
