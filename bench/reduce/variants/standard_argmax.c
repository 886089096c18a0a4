/* The first place of the largest of n elements.
 *
 *     for each i
 *         if (x[i] > x[place])
 *             place = i;
 *
 * Tracking a place costs more than finding a maximum. So one launch finds the maximum of each
 * chunk, and a second searches only the first chunk that has the largest. `maxima` is room for
 * CHUNKS. */
#include <math.h>

#include "offbench_kernel.h"

enum { THREADS = 256, LOADS = 64 / sizeof(real), BATCH = THREADS * LOADS, CHUNKS = 4096 };

KERNEL(reduce_standard_argmax, int64_t n, const real *x, real *maxima, int32_t *place) {
    const int64_t length = divide_up(n, CHUNKS * BATCH) * BATCH;
    const int chunks = (int)divide_up(n, length);
#pragma omp target teams distribute is_device_ptr(x, maxima)                                       \
    SUITE_CLAUSES num_teams(SUITE_TEAMS(chunks)) thread_limit(SUITE_THREADS(THREADS))
    for (int chunk = 0; chunk < chunks; chunk++) {
        real largest = -INFINITY;
#pragma omp parallel for reduction(max : largest)
        for (int thread = 0; thread < THREADS; thread++) {
            const int64_t end = smaller((chunk + 1) * length, n);
            int64_t i = chunk * length + thread;
            for (; i + BATCH - THREADS < end; i += BATCH) {
                for (int load = 0; load < LOADS; load++) {
                    largest = x[i + load * THREADS] > largest ? x[i + load * THREADS] : largest;
                }
            }
#pragma GCC unroll 1
            for (; i < end; i += THREADS) {
                largest = x[i] > largest ? x[i] : largest;
            }
            SUITE_PROOF(chunk == 0 && thread == 0);
        }
        maxima[chunk] = largest;
    }
#pragma omp target teams num_teams(1) thread_limit(SUITE_THREADS(2 * THREADS))                     \
    is_device_ptr(x, maxima, place) SUITE_CLAUSES
    {
        real largest = -INFINITY;
        int32_t winner = INT32_MAX, first = INT32_MAX;
#pragma omp parallel for reduction(max : largest)
        for (int chunk = 0; chunk < chunks; chunk++) {
            largest = maxima[chunk] > largest ? maxima[chunk] : largest;
        }
#pragma omp parallel for reduction(min : winner)
        for (int chunk = 0; chunk < chunks; chunk++) {
            winner = maxima[chunk] == largest && chunk < winner ? chunk : winner;
        }
#pragma omp parallel for reduction(min : first)
        for (int64_t i = winner * length; i < smaller((winner + 1) * length, n); i += LOADS) {
            for (int load = 0; load < LOADS; load++) {
                const int32_t at = (int32_t)smaller(i + load, n - 1);
                first = x[at] == largest && at < first ? at : first;
            }
        }
        *place = first;
    }
}
