/* An array reduction on the CPU, which gives each thread its own bins. */
#include <string.h>

#include "bench/histogram/kernel.h"

HISTOGRAM_KERNEL(TYPED(histogram_host), real) {
    memset(counts, 0, BINS * sizeof *counts);
    HOST_PARALLEL_FOR(reduction(+ : counts[:BINS]))
    for (int64_t i = 0; i < n; i++) {
        counts[bin_of(keys[i])]++;
        if (i == 0) {
            RECORD_PROOF(proof);
        }
    }
}
