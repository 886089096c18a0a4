/* Counts n keys, which are in [0, 1), in 256 bins of equal width.
 *
 *     for each i
 *         counts[(int)(keys[i] * BINS)]++;
 *
 * Each team counts a chunk in bins of its own, where an atomic update is as cheap as a store, and
 * adds each to the shared ones once. A thread loads 16 bytes at once, so `keys` must start on a
 * multiple of 16, as any allocation does. */
#include "offbench_kernel.h"

enum {
    BINS = 256,
    THREADS = 256,
    LOADS = 4,
    RUN = 16 / sizeof(real),
    BATCH = THREADS * LOADS * RUN
};
enum { MOST_TEAMS = 1024 }; /* Each must clear and add its bins. */

struct run {
    _Alignas(16) real at[RUN];
};

KERNEL(histogram_standard, int64_t n, const real *keys, int32_t *counts) {
    const int64_t length = divide_up(n, MOST_TEAMS * BATCH) * BATCH;
#pragma omp target teams distribute parallel for num_teams(1) is_device_ptr(counts) SUITE_CLAUSES
    for (int bin = 0; bin < BINS; bin++) {
        counts[bin] = 0;
    }
#pragma omp target teams distribute is_device_ptr(keys, counts)                                    \
    SUITE_CLAUSES num_teams(SUITE_TEAMS(divide_up(n, length)))                                     \
    thread_limit(SUITE_THREADS(THREADS))
    for (int64_t first = 0; first < n; first += length) {
        int32_t bins[BINS]; /* Declared here, it is in the team's on-chip memory. */
#pragma omp parallel
        {
#pragma omp for
            for (int bin = 0; bin < BINS; bin++) {
                bins[bin] = 0;
            }
#pragma omp for
            for (int thread = 0; thread < THREADS; thread++) {
                const int64_t end = smaller(first + length, n);
                int64_t i = first + thread * RUN;
                for (; i + (LOADS - 1) * THREADS * RUN + RUN <= end; i += BATCH) {
                    struct run loaded[LOADS];
                    for (int load = 0; load < LOADS; load++) {
                        loaded[load] = ((const struct run *)(keys + i))[load * THREADS];
                    }
                    for (int e = 0; e < LOADS * RUN; e++) {
#pragma omp atomic
                        bins[(int)(loaded[e / RUN].at[e % RUN] * BINS)]++;
                    }
                }
                for (; i < end; i += THREADS * RUN) {
                    for (int64_t at = i; at < smaller(i + RUN, end); at++) {
#pragma omp atomic
                        bins[(int)(keys[at] * BINS)]++;
                    }
                }
                SUITE_PROOF(first == 0 && thread == 0);
            }
#pragma omp for
            for (int bin = 0; bin < BINS; bin++) {
#pragma omp atomic
                counts[bin] += bins[bin];
            }
        }
    }
}
