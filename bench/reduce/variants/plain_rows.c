/* The sum of each row of `columns` elements. There are n in all, so the last row may be short.
 *
 *     for each i
 *         sums[i / columns] += x[i];
 *
 * A team takes each row, with a `reduction` among its threads. */
#include "offbench_kernel.h"

KERNEL(reduce_plain_rows, int64_t n, int64_t columns, const real *x, real *sums) {
    const int64_t rows = divide_up(n, columns);
#pragma omp target teams distribute is_device_ptr(x, sums) SUITE_CLAUSES SUITE_GEOMETRY
    for (int64_t row = 0; row < rows; row++) {
        const int64_t end = smaller((row + 1) * columns, n);
        real sum = 0;
#pragma omp parallel for reduction(+ : sum)
        for (int64_t i = row * columns; i < end; i++) {
            sum += x[i];
            SUITE_PROOF(i == 0);
        }
        sums[row] = sum;
    }
}
