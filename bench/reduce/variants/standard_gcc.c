/* The sum of n elements.
 *
 *     for each i
 *         sum += x[i];
 *
 * Under GCC a team is one warp, whose lanes are those of a `simd` loop. The warps are few, so a
 * lane loads many elements before it adds any. GCC's atomic on a floating type is slow, so a second
 * launch adds up the teams' sums. `partials` is room for MOST_TEAMS. */
#include "offbench_kernel.h"

enum { LANES = 32, LOADS = 32, BATCH = LANES * LOADS };
enum { MOST_TEAMS = 1024 }; /* libgomp keeps the stacks of that many */

KERNEL(reduce_standard_sum, int64_t n, const real *x, real *partials, real *total) {
    const int64_t length = divide_up(n, MOST_TEAMS * BATCH) * BATCH, chunks = divide_up(n, length);
    const int warps = SUITE_TEAMS(chunks);
#pragma omp target is_device_ptr(x, partials) thread_limit(SUITE_THREADS(1)) SUITE_CLAUSES
#pragma omp teams distribute num_teams(warps)
    for (int64_t chunk = 0; chunk < chunks; chunk++) {
        real sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int lane = 0; lane < LANES; lane++) {
            const int64_t end = smaller((chunk + 1) * length, n);
            int64_t i = chunk * length + lane;
            for (; i + BATCH - LANES < end; i += BATCH) {
#pragma GCC unroll 32
                for (int load = 0; load < LOADS; load++) {
                    sum += x[i + load * LANES];
                }
            }
            for (; i < end; i += LANES) {
                sum += x[i];
            }
        }
        partials[chunk] = sum;
        SUITE_PROOF(chunk == 0);
    }
#pragma omp target is_device_ptr(partials, total) thread_limit(1) SUITE_CLAUSES
    {
        real sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int64_t chunk = 0; chunk < chunks; chunk++) {
            sum += partials[chunk];
        }
        *total = sum;
    }
}
