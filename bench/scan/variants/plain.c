/* The `scan` directive. OpenMP does not allow it under `distribute`, so one team does it all. */
#include "bench/scan/kernel.h"

#if HAS_DEVICE_SCAN
SCAN_KERNEL(TYPED(scan_plain), real) {
    (void)teams;
#pragma omp target teams num_teams(1) thread_limit(threads) device(device) is_device_ptr(x, sums)  \
    map(proof[ : 1])
    {
        real sum = 0;
#pragma omp parallel for reduction(inscan, + : sum)
        for (int64_t i = 0; i < n; i++) {
            sum += x[i];
#pragma omp scan inclusive(sum)
            sums[i] = sum;
            if (i == 0) {
                RECORD_PROOF(proof);
            }
        }
    }
}
#endif
