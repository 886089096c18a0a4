/* An inclusive prefix sum.
 *
 *     for each i
 *         sums[i] = sum += x[i];
 *
 * Under GCC a team is one warp, whose lanes are those of a `simd` loop. One launch sums each chunk,
 * and a second scans them all at once, a tile at a time. In a tile, each lane scans its own
 * neighbours. `totals` is room for CHUNKS. */
#include "offbench_kernel.h"

enum { LANES = 32, ITEMS = 16, TILE = LANES * ITEMS };
enum { CHUNKS = 1024 }; /* libgomp keeps the stacks of that many teams */

KERNEL(scan_standard, int64_t n, const real *x, real *totals, real *sums) {
    const int64_t length = divide_up(n, CHUNKS * TILE) * TILE;
    const int chunks = (int)divide_up(n, length);
    const int warps = SUITE_TEAMS(chunks);
#pragma omp target is_device_ptr(x, totals) thread_limit(SUITE_THREADS(1)) SUITE_CLAUSES
#pragma omp teams distribute num_teams(warps)
    for (int chunk = 0; chunk < chunks - 1; chunk++) { /* None needs the last one's total. */
        real total = 0;
#pragma omp simd reduction(+ : total)
        for (int lane = 0; lane < LANES; lane++) {
            for (int64_t i = chunk * length + lane; i < (chunk + 1) * length; i += TILE) {
#pragma GCC unroll 16
                for (int e = 0; e < ITEMS; e++) {
                    total += x[i + e * LANES];
                }
            }
        }
        totals[chunk] = total;
    }
#pragma omp target is_device_ptr(x, totals, sums) thread_limit(SUITE_THREADS(1)) SUITE_CLAUSES
#pragma omp teams distribute num_teams(warps)
    for (int chunk = 0; chunk < chunks; chunk++) {
        real own[LANES], carry = 0;
#pragma omp simd reduction(+ : carry)
        for (int earlier = 0; earlier < chunk; earlier++) {
            carry += totals[earlier];
        }
        int64_t i = chunk * length;
        for (; i + TILE <= smaller((chunk + 1) * length, n); i += TILE) {
#pragma omp simd
            for (int lane = 0; lane < LANES; lane++) {
                real sum = 0;
                for (int e = 0; e < ITEMS; e++) {
                    sum += x[i + lane * ITEMS + e];
                }
                own[lane] = sum;
            }
#pragma omp simd
            for (int lane = 0; lane < LANES; lane++) {
                real sum = carry;
#pragma GCC unroll 32
                for (int other = 0; other < LANES; other++) {
                    sum += other < lane ? own[other] : 0;
                }
                for (int e = 0; e < ITEMS; e++) {
                    sums[i + lane * ITEMS + e] = sum += x[i + lane * ITEMS + e];
                }
            }
            carry = sums[i + TILE - 1];
        }
        for (; chunk == chunks - 1 && i < n; i++) {
            sums[i] = carry += x[i];
        }
        SUITE_PROOF(chunk == 0);
    }
}
