/* A first port: a thread for each history, and an atomic for its tally. The tables are mapped in
 * particles.c. A warp waits for its longest history. */
#include "bench/particles/particles.h"

void particles_plain(const struct material *materials, uint64_t seed, int64_t first, int64_t end,
                     uint64_t *tallies, struct job *job) {
    struct proof *proof = job->proof;
#pragma omp target teams distribute parallel for device(job->device) map(proof[ : 1])
    for (int64_t history = first; history < end; history++) {
        const int tally = history_ends(materials, seed, history, false);
#pragma omp atomic
        tallies[tally] += 1;
        if (history == first) {
            RECORD_PROOF(proof);
        }
    }
}
