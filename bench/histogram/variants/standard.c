/* Private bins for each team, where an atomic update is as cheap as a store. */
#include "bench/histogram/bins.h"
#include "common/device/copies.h"

HISTOGRAM_KERNEL(TYPED(histogram_standard), real) {
    const int64_t length = keys_in_chunk(n, device), chunks = divide_up(n, length);
    device_send(counts, (int32_t[BINS]){0}, BINS * sizeof *counts, device);
    TEAMS_KERNEL(chunks, is_device_ptr(keys, counts) map(proof[:1])) {
        int32_t bins[BINS][COPIES];
        IN_TEAM_MEMORY(bins)
        FOR_TEAM_PIECES(chunk, chunks) {
            count_chunk(n, length, keys, counts, chunk, bins);
            RECORD_TEAM_PROOF(chunk, proof)
        }
    }
}
