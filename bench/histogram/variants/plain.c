/* An atomic update for each key. Every thread of the GPU queues for the same few cache lines. */
#include "bench/histogram/kernel.h"
#include "common/device/copies.h"

HISTOGRAM_KERNEL(TYPED(histogram_plain), real) {
    device_send(counts, (int32_t[BINS]){0}, BINS * sizeof *counts, device);
#pragma omp target teams distribute parallel for device(device) num_teams(teams)                   \
    thread_limit(threads) is_device_ptr(keys, counts) map(proof[ : 1])
    for (int64_t i = 0; i < n; i++) {
#pragma omp atomic
        counts[bin_of(keys[i])]++;
        if (i == 0) {
            RECORD_PROOF(proof);
        }
    }
}
