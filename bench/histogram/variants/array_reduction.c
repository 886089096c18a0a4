/* What suits a CPU: every thread gets a private copy of all the bins, and they are added at the
 * end.
 */
#include "bench/histogram/kernel.h"
#include "common/device/copies.h"

HISTOGRAM_KERNEL(TYPED(histogram_array_reduction), real) {
    int32_t bins[BINS] = {0};
#pragma omp target teams distribute parallel for reduction(+ : bins) device(device)                \
    num_teams(teams) thread_limit(threads) is_device_ptr(keys) map(bins) map(proof[ : 1])
    for (int64_t i = 0; i < n; i++) {
        bins[bin_of(keys[i])]++;
        if (i == 0) {
            RECORD_PROOF(proof);
        }
    }
    device_send(counts, bins, sizeof bins, device);
}
