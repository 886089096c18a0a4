/* Each of the CPU's threads has tallies of its own. */
#include "bench/particles/particles.h"

void particles_host(const struct material *materials, uint64_t seed, int64_t first, int64_t end,
                    uint64_t *tallies, struct job *job) {
#pragma omp parallel for schedule(dynamic, 1024) reduction(+ : tallies[ : TALLIES])
    for (int64_t history = first; history < end; history++) {
        tallies[history_ends(materials, seed, history, true)]++;
        if (history == first) {
            RECORD_PROOF(job->proof);
        }
    }
}
