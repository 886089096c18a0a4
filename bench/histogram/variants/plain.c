/* Counts n keys, which are in [0, 1), in 256 bins of equal width.
 *
 *     for each i
 *         counts[(int)(keys[i] * BINS)]++;
 *
 * Each key is an atomic update, so every thread of the GPU queues for the same few cache lines. */
#include "offbench_kernel.h"

enum { BINS = 256 };

KERNEL(histogram_plain, int64_t n, const real *keys, int32_t *counts) {
#pragma omp target teams distribute parallel for num_teams(1) is_device_ptr(counts) SUITE_CLAUSES
    for (int bin = 0; bin < BINS; bin++) {
        counts[bin] = 0;
    }
#pragma omp target teams distribute parallel for is_device_ptr(keys, counts)                       \
    SUITE_CLAUSES SUITE_GEOMETRY
    for (int64_t i = 0; i < n; i++) {
#pragma omp atomic
        counts[(int)(keys[i] * BINS)]++;
        SUITE_PROOF(i == 0);
    }
}
