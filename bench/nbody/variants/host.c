/* The bodies, shared among the CPU's threads. */
#include "bench/nbody/kernel.h"

NBODY_KERNEL(TYPED(nbody_host), real) {
    HOST_PARALLEL_FOR()
    for (int64_t i = 0; i < n; i++) {
        pull_body(n, bodies, pulls, i);
        if (i == 0) {
            RECORD_PROOF(proof);
        }
    }
}
