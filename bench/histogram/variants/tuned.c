/* One bare kernel, with nothing to clear first. The teams add to counters that are zero between
 * launches, and the one that finishes last moves them to the result. */
#define BARE_TEAM HAS_BARE_KERNELS
#include "bench/histogram/bins.h"

#if HAS_BARE_KERNELS
#include "common/application/tuned.h"

HISTOGRAM_KERNEL(TYPED(histogram_tuned), real) {
    const int64_t length = keys_in_chunk(n, device), chunks = divide_up(n, length);
    int32_t *running = device_counters(device, (BINS + 1) * sizeof *running);
    TUNED_KERNEL(chunks, is_device_ptr(keys, counts, running)) {
        int32_t bins[BINS][COPIES];
        IN_TEAM_MEMORY(bins)
        if (tuned_team_starts(proof)) {
            count_chunk(n, length, keys, running, team_number(), bins);
            const bool last = is_last_team(&running[BINS]);
            for (int bin = thread_number(); last && bin < BINS; bin += TEAM_LANES) {
                counts[bin] = __atomic_exchange_n(&running[bin], 0, __ATOMIC_RELAXED);
            }
        }
    }
}
#endif
