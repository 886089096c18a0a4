/* A user-defined reduction. It has a file of its own, since a compiler may fail on this alone. */
#include "bench/reduce/kernel.h"
#include "common/device/copies.h"

DECLARE_BEST_REDUCTION

REDUCE_KERNEL(TYPED(reduce_plain_argmax), real) {
    (void)reduction, (void)columns;
    struct candidate found = no_candidate();
#pragma omp target teams distribute parallel for reduction(best : found) device(device)            \
    num_teams(teams) thread_limit(threads) is_device_ptr(x) map(found) map(proof[ : 1])
    for (int64_t i = 0; i < n; i++) {
        found = better(found, (struct candidate){x[i], (int32_t)i});
        if (i == 0) {
            RECORD_PROOF(proof);
        }
    }
    device_send(out, &found.place, sizeof found.place, device);
}
