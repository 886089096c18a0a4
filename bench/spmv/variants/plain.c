/* y = A x, where A is in compressed sparse rows.
 *
 *     for each row
 *         for (e = starts[row]; e < starts[row + 1]; e++)
 *             y[row] += values[e] * x[indices[e]];
 *
 * A thread takes each row. Neighbouring threads read a row apart, and a long row holds up its warp.
 */
#include "offbench_kernel.h"

KERNEL(spmv_plain, int64_t rows, const int32_t *starts, const int32_t *indices, const real *values,
       const real *x, real *y) {
#pragma omp target teams distribute parallel for is_device_ptr(starts, indices, values, x, y)      \
    SUITE_CLAUSES SUITE_GEOMETRY
    for (int64_t row = 0; row < rows; row++) {
        real sum = 0;
        for (int32_t e = starts[row]; e < starts[row + 1]; e++) {
            sum += values[e] * x[indices[e]];
        }
        y[row] = sum;
        SUITE_PROOF(row == 0);
    }
}
