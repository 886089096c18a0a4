/* The sum of each row of `columns` elements. There are n in all, so the last row may be short.
 *
 *     for each i
 *         sums[i / columns] += x[i];
 *
 * Under GCC a team is one warp, whose lanes are those of a `simd` loop. It takes a row at a time,
 * and each lane loads several elements before it adds any. */
#include "offbench_kernel.h"

enum { LANES = 32, LOADS = 16, MOST_TEAMS = 1024 }; /* libgomp keeps the stacks of that many */

KERNEL(reduce_standard_rows, int64_t n, int64_t columns, const real *x, real *sums) {
    const int64_t rows = divide_up(n, columns);
    const int warps = SUITE_TEAMS(smaller(rows, MOST_TEAMS));
#pragma omp target is_device_ptr(x, sums) thread_limit(SUITE_THREADS(1)) SUITE_CLAUSES
#pragma omp teams distribute num_teams(warps)
    for (int64_t row = 0; row < rows; row++) {
        const int64_t end = smaller((row + 1) * columns, n);
        real sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int lane = 0; lane < LANES; lane++) {
            for (int64_t i = row * columns + lane; i < end; i += LOADS * LANES) {
#pragma GCC unroll 16
                for (int load = 0; load < LOADS; load++) {
                    const real value = x[smaller(i + load * LANES, end - 1)];
                    sum += i + load * LANES < end ? value : 0;
                }
            }
        }
        sums[row] = sum;
        SUITE_PROOF(row == 0);
    }
}
