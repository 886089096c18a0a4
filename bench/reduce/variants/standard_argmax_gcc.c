/* The first place of the largest of n elements.
 *
 *     for each i
 *         if (x[i] > x[place])
 *             place = i;
 *
 * Under GCC a team is one warp, whose lanes are those of a `simd` loop. Tracking a place costs more
 * than finding a maximum. So one launch finds the maximum of each chunk, and in a second the teams
 * search only the first chunk that has the largest. `maxima` is room for CHUNKS. */
#include <math.h>

#include "offbench_kernel.h"

enum { LANES = 32, LOADS = 32, BATCH = LANES * LOADS };
enum { CHUNKS = 1024 }; /* libgomp keeps the stacks of that many teams */

KERNEL(reduce_standard_argmax, int64_t n, const real *x, real *maxima, int32_t *place) {
    const int64_t length = divide_up(n, CHUNKS * BATCH) * BATCH;
    const int chunks = (int)divide_up(n, length);
    const int warps = SUITE_TEAMS(chunks);
#pragma omp target is_device_ptr(x, maxima, place) thread_limit(SUITE_THREADS(1)) SUITE_CLAUSES
#pragma omp teams distribute num_teams(warps)
    for (int chunk = 0; chunk < chunks; chunk++) {
        real largest = -INFINITY;
#pragma omp simd reduction(max : largest)
        for (int lane = 0; lane < LANES; lane++) {
            for (int64_t i = chunk * length + lane; i < smaller((chunk + 1) * length, n);
                 i += BATCH) {
#pragma GCC unroll 32
                for (int load = 0; load < LOADS; load++) {
                    const real value = x[smaller(i + load * LANES, n - 1)];
                    largest = value > largest ? value : largest;
                }
            }
        }
        maxima[chunk] = largest;
        if (chunk == 0) {
            *place = INT32_MAX;
        }
        SUITE_PROOF(chunk == 0);
    }
    const int searchers = SUITE_TEAMS(smaller(length / BATCH, CHUNKS));
#pragma omp target is_device_ptr(x, maxima, place) thread_limit(1) SUITE_CLAUSES
#pragma omp teams distribute num_teams(searchers)
    for (int64_t offset = 0; offset < length; offset += BATCH) {
        real largest = -INFINITY;
        int32_t winner = INT32_MAX, first = INT32_MAX;
#pragma omp simd reduction(max : largest)
        for (int chunk = 0; chunk < chunks; chunk++) {
            largest = maxima[chunk] > largest ? maxima[chunk] : largest;
        }
#pragma omp simd reduction(min : winner)
        for (int chunk = 0; chunk < chunks; chunk++) {
            winner = maxima[chunk] == largest && chunk < winner ? chunk : winner;
        }
        const int64_t start = winner * length + offset;
#pragma omp simd reduction(min : first)
        for (int64_t i = start; i < smaller(start + BATCH, n); i++) {
            first = x[i] == largest && i < first ? (int32_t)i : first;
        }
#pragma omp atomic compare
        *place = first < *place ? first : *place;
    }
}
