/* One block does it all, as under the `scan` directive. */
#include "bench/scan/chunk.h"

static __global__ void scan_all(int64_t n, const real *x, real *sums) {
    __shared__ scan_memory memory;
    scan_chunk(n, n, x, sums, nullptr, 0, &memory);
}

extern "C" SCAN_KERNEL(TYPED(scan_cuda), real) {
    scan_all<<<1, TEAM_LANES>>>(n, x, sums);
}
