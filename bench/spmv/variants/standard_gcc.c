/* y = A x, where A is in compressed sparse rows.
 *
 *     for each row
 *         for (e = starts[row]; e < starts[row + 1]; e++)
 *             y[row] += values[e] * x[indices[e]];
 *
 * Under GCC a team is one warp, whose lanes are those of a `simd` loop. It multiplies its rows'
 * entries in order, a tile at a time and whatever rows they are in. So every lane has equal work
 * and reads beside its neighbour. Each lane then adds up a row. */
#include "offbench_kernel.h"

enum { LANES = 32, TILE = 1024, MOST_TEAMS = 1024 }; /* libgomp keeps the stacks of that many */

KERNEL(spmv_standard, int64_t rows, const int32_t *starts, const int32_t *indices,
       const real *values, const real *x, real *y) {
    const int warps = SUITE_TEAMS(smaller(divide_up(rows, LANES), MOST_TEAMS));
#pragma omp target is_device_ptr(starts, indices, values, x, y) thread_limit(SUITE_THREADS(1))     \
    SUITE_CLAUSES
#pragma omp teams distribute dist_schedule(static, 1) num_teams(warps)
    for (int64_t top = 0; top < rows; top += LANES) {
        const int64_t bottom = smaller(top + LANES, rows), start = starts[top],
                      end = starts[bottom];
        real products[TILE];
#pragma omp simd
        for (int64_t row = top; row < bottom; row++) {
            y[row] = 0;
        }
        for (int64_t first = start; first < end; first += TILE) {
            const int64_t stop = smaller(first + TILE, end);
#pragma omp simd
            for (int lane = 0; lane < LANES; lane++) { /* The warps are few, so each loads more. */
                for (int64_t a = first + lane; a < stop; a += 4 * LANES) {
                    const int64_t b = smaller(a + LANES, stop - 1),
                                  c = smaller(b + LANES, stop - 1),
                                  d = smaller(c + LANES, stop - 1);
                    const real of_a = values[a] * x[indices[a]], of_b = values[b] * x[indices[b]];
                    const real of_c = values[c] * x[indices[c]], of_d = values[d] * x[indices[d]];
                    real *own = products + (a - first);
                    own[0] = of_a, own[LANES] = of_b, own[2 * LANES] = of_c, own[3 * LANES] = of_d;
                }
            }
#pragma omp simd
            for (int64_t row = top; row < bottom; row++) {
                const int64_t to = smaller(starts[row + 1], stop);
                real sum = y[row];
#pragma GCC unroll 4
                for (int64_t e = larger(starts[row], first); e < to; e++) {
                    sum += products[e - first];
                }
                y[row] = sum;
            }
        }
        SUITE_PROOF(top == 0);
    }
}
