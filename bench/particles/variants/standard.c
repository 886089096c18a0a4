/* A thread's loop is over flights, and it starts its next history as soon as one ends, so no lane
 * waits for another's. Buckets shorten each search, and atomics are spread over many copies. */
#include "bench/particles/particles.h"

void particles_standard(const struct material *materials, uint64_t seed, int64_t first, int64_t end,
                        uint64_t *tallies, struct job *job) {
    const int lanes = job->teams * job->threads;
    struct proof *proof = job->proof;
#if COMPILER_IS_GCC
#pragma omp target teams distribute parallel for simd device(job->device) map(proof[ : 1])
#else
#pragma omp target teams distribute parallel for device(job->device) map(proof[ : 1])              \
    num_teams(job->teams) thread_limit(job->threads)
#endif
    for (int lane = 0; lane < lanes; lane++) {
        int64_t history = first + lane;
        struct particle p = born(seed, history);
        while (history < end) {
            const int tally = fly(materials, &p, true);
            if (tally != ALIVE) {
#pragma omp atomic
                tallies[lane % COPIES * TALLIES + tally] += 1;
                p = born(seed, history += lanes);
            }
        }
        if (lane == 0) {
            RECORD_PROOF(proof);
        }
    }
}
