/* The sum of n elements.
 *
 *     for each i
 *         sum += x[i];
 *
 * A thread loads several elements before it adds any. Each team reduces only its own chunk, and a
 * second launch adds up those, so nothing is copied. `partials` is room for CHUNKS. */
#include "offbench_kernel.h"

enum { THREADS = 256, LOADS = 64 / sizeof(real), BATCH = THREADS * LOADS, CHUNKS = 4096 };

KERNEL(reduce_standard_sum, int64_t n, const real *x, real *partials, real *total) {
    const int64_t length = divide_up(n, CHUNKS * BATCH) * BATCH;
    const int chunks = (int)divide_up(n, length);
#pragma omp target teams distribute is_device_ptr(x, partials)                                     \
    SUITE_CLAUSES num_teams(SUITE_TEAMS(chunks)) thread_limit(SUITE_THREADS(THREADS))
    for (int chunk = 0; chunk < chunks; chunk++) {
        real sum = 0;
#pragma omp parallel for reduction(+ : sum)
        for (int thread = 0; thread < THREADS; thread++) {
            const int64_t end = smaller((chunk + 1) * length, n);
            int64_t i = chunk * length + thread;
            for (; i + BATCH - THREADS < end; i += BATCH) {
                for (int load = 0; load < LOADS; load++) {
                    sum += x[i + load * THREADS];
                }
            }
#pragma GCC unroll 1
            for (; i < end; i += THREADS) {
                sum += x[i];
            }
            SUITE_PROOF(chunk == 0 && thread == 0);
        }
        partials[chunk] = sum;
    }
#pragma omp target teams num_teams(1) thread_limit(SUITE_THREADS(2 * THREADS))                     \
    is_device_ptr(partials, total) SUITE_CLAUSES
    {
        real sum = 0;
#pragma omp parallel for reduction(+ : sum)
        for (int chunk = 0; chunk < chunks; chunk++) {
            sum += partials[chunk];
        }
        *total = sum;
    }
}
