/* The products, shared among the CPU's threads. */
#include "bench/batched/kernel.h"

BATCHED_KERNEL(TYPED(batched_host), real) {
    HOST_PARALLEL_FOR()
    for (int64_t i = 0; i < count; i++) {
        multiply_one(side, a, b, c, i);
        if (i == 0) {
            RECORD_PROOF(proof);
        }
    }
}
