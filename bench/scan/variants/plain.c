/* An inclusive prefix sum.
 *
 *     for each i
 *         sums[i] = sum += x[i];
 *
 * OpenMP does not allow the `scan` directive under `distribute`, so one team does it all. */
#include "offbench_kernel.h"

KERNEL(scan_plain, int64_t n, const real *x, real *sums) {
#pragma omp target teams num_teams(1) is_device_ptr(x, sums) SUITE_CLAUSES SUITE_THREAD_LIMIT
    {
        real sum = 0;
#pragma omp parallel for reduction(inscan, + : sum)
        for (int64_t i = 0; i < n; i++) {
            sum += x[i];
#pragma omp scan inclusive(sum)
            sums[i] = sum;
            SUITE_PROOF(i == 0);
        }
    }
}
