/* One block does it all, as under the `scan` directive. */
#include <cub/block/block_scan.cuh>

#include "bench/scan/kernel.h"

enum { ITEMS = 16 }; /* of a thread, in each tile */

static __global__ void scan_all(int64_t n, const real *x, real *sums) {
    real carry = 0;
    for (int64_t tile = 0; tile < n; tile += CUDA_THREADS * ITEMS) {
        const int64_t first = tile + threadIdx.x * ITEMS;
        real items[ITEMS], total = 0;
        for (int e = 0; e < ITEMS; e++) {
            items[e] = first + e < n ? x[first + e] : 0;
        }
        cub::BlockScan<real, CUDA_THREADS>().InclusiveSum(items, items, total);
        for (int e = 0; e < ITEMS; e++) {
            if (first + e < n) {
                sums[first + e] = carry + items[e];
            }
        }
        carry += total;
        __syncthreads();
    }
}

extern "C" SCAN_KERNEL(TYPED(scan_cuda), real) {
    scan_all<<<1, CUDA_THREADS>>>(n, x, sums);
}
