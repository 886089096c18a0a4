/* `tuned` under GCC, which keeps a team's arrays in device memory. Inline PTX moves the bins on to
 * the chip, and updates them without waiting for the old count. */
#define PTX_IN_LANES HAS_SIMD_PTX
#include "bench/histogram/bins.h"

#if HAS_SIMD_PTX
#include "common/device/copies.h"

HISTOGRAM_KERNEL(TYPED(histogram_tuned), real) {
    const int64_t length = keys_in_chunk(n, device), chunks = divide_up(n, length);
    device_send(counts, (int32_t[BINS]){0}, BINS * sizeof *counts, device);
    TEAMS_KERNEL(chunks, is_device_ptr(keys, counts) map(proof[:1])) {
        int32_t(*bins)[COPIES] = NULL;
        POINT_TO_TEAM_MEMORY(bins, BINS * sizeof *bins);
        FOR_TEAM_PIECES(chunk, chunks) {
            if (bins) {
                count_chunk(n, length, keys, counts, chunk, bins);
            }
            RECORD_TEAM_PROOF(chunk, proof)
        }
    }
}
#endif
