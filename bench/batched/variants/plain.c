/* A thread for each product. Neighbouring threads read a whole matrix apart, and each has a private
 * array, for which the driver reserves memory as docs/scratch.md shows. */
#include "bench/batched/kernel.h"

BATCHED_KERNEL(TYPED(batched_plain), real) {
#pragma omp target teams distribute parallel for device(device) num_teams(teams)                   \
    thread_limit(threads) is_device_ptr(a, b, c) map(proof[ : 1])
    for (int64_t i = 0; i < count; i++) {
        multiply_one(side, a, b, c, i);
        if (i == 0) {
            RECORD_PROOF(proof);
        }
    }
}
