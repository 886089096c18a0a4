/* Sums each chunk, and then scans each from its offset. The `scan` directive would overrun the
 * stack under Clang. */
#include "bench/scan/kernel.h"

enum { CACHE_LINE = 64 }; /* elements: at least one line of either type */

SCAN_KERNEL(TYPED(scan_host), real) {
    const int64_t length = chunk_length(n, CACHE_LINE, MOST_CHUNKS), chunks = divide_up(n, length);
    real offsets[MOST_CHUNKS + 1] = {0};
    HOST_PARALLEL_FOR()
    for (int64_t chunk = 0; chunk < chunks; chunk++) {
        real total = 0;
#pragma omp simd reduction(+ : total)
        for (int64_t i = chunk * length; i < smaller((chunk + 1) * length, n); i++) {
            total += x[i];
        }
        offsets[chunk + 1] = total;
    }
    for (int64_t chunk = 1; chunk < chunks; chunk++) {
        offsets[chunk] += offsets[chunk - 1];
    }
    HOST_PARALLEL_FOR()
    for (int64_t chunk = 0; chunk < chunks; chunk++) {
        real sum = offsets[chunk];
        for (int64_t i = chunk * length; i < smaller((chunk + 1) * length, n); i++) {
            sums[i] = sum += x[i];
        }
        if (chunk == 0) {
            RECORD_PROOF(proof);
        }
    }
}
