/* Counts n keys, which are in [0, 1), in 256 bins of equal width.
 *
 *     for each i
 *         counts[(int)(keys[i] * BINS)]++;
 *
 * Under GCC a team is one warp, whose lanes are those of a `simd` loop. Each team counts a chunk in
 * bins of its own, and adds each to the shared ones once. GCC keeps them in device memory. */
#include "offbench_kernel.h"

enum { BINS = 256, LANES = 32, MOST_TEAMS = 1024 }; /* libgomp keeps the stacks of that many */

static inline void count(int32_t *bins, real key) {
#pragma omp atomic
    bins[(int)(key * BINS)]++;
}

KERNEL(histogram_standard, int64_t n, const real *keys, int32_t *counts) {
    const int64_t length = divide_up(n, MOST_TEAMS * 4 * LANES) * 4 * LANES;
#pragma omp target simd thread_limit(1) is_device_ptr(counts) SUITE_CLAUSES
    for (int bin = 0; bin < BINS; bin++) {
        counts[bin] = 0;
    }
    const int warps = SUITE_TEAMS(divide_up(n, length));
#pragma omp target is_device_ptr(keys, counts) thread_limit(SUITE_THREADS(1)) SUITE_CLAUSES
#pragma omp teams distribute num_teams(warps)
    for (int64_t first = 0; first < n; first += length) {
        int32_t bins[BINS];
#pragma omp simd
        for (int bin = 0; bin < BINS; bin++) {
            bins[bin] = 0;
        }
#pragma omp simd
        for (int lane = 0; lane < LANES; lane++) {
            const int64_t end = smaller(first + length, n);
            int64_t i = first + lane;
            for (; i + 3 * LANES < end;
                 i += 4 * LANES) { /* The warps are few, so each loads more. */
                const real a = keys[i], b = keys[i + LANES], c = keys[i + 2 * LANES],
                           d = keys[i + 3 * LANES];
                count(bins, a), count(bins, b), count(bins, c), count(bins, d);
            }
            for (; i < end; i += LANES) {
                count(bins, keys[i]);
            }
        }
#pragma omp simd
        for (int bin = 0; bin < BINS; bin++) {
#pragma omp atomic
            counts[bin] += bins[bin];
        }
        SUITE_PROOF(first == 0);
    }
}
