/* A thread for each body, with a square root and a quotient for each pair. */
#include "bench/nbody/kernel.h"

NBODY_KERNEL(TYPED(nbody_plain), real) {
#pragma omp target teams distribute parallel for device(device) num_teams(teams)                   \
    thread_limit(threads) is_device_ptr(bodies, pulls) map(proof[ : 1])
    for (int64_t i = 0; i < n; i++) {
        pull_body(n, bodies, pulls, i);
        if (i == 0) {
            RECORD_PROOF(proof);
        }
    }
}
