#include "bench/histogram/kernel.h"

static __global__ void each_key(int64_t n, const real *keys, int32_t *counts) {
    const int64_t i = int64_t(blockIdx.x) * CUDA_THREADS + threadIdx.x;
    if (i < n) {
        atomicAdd(&counts[bin_of(keys[i])], 1);
    }
}

extern "C" HISTOGRAM_KERNEL(TYPED(histogram_cuda), real) {
    cudaMemsetAsync(counts, 0, BINS * sizeof *counts);
    each_key<<<divide_up(n, CUDA_THREADS), CUDA_THREADS>>>(n, keys, counts);
}
