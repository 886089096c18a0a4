/* Each block has one set of bins in shared memory, where the hardware merges a warp's equal keys.
 * The blocks stay, and go through the keys side by side. The last to end publishes the counts. */
#include "bench/histogram/kernel.h"
#include "common/application/cuda/support.h"

namespace {
constexpr int THREADS = 1024, BLOCKS_A_MULTIPROCESSOR = 2, WIDTH = 16 / sizeof(real);

__device__ int32_t totals[BINS]; /* zero between launches */
__device__ unsigned ended;

__global__ void __launch_bounds__(THREADS)
    count(unsigned n, const real *__restrict__ keys, int32_t *counts) {
    __shared__ int32_t bins[BINS];
    if (threadIdx.x < BINS) {
        bins[threadIdx.x] = 0;
    }
    __syncthreads();
    const unsigned me = blockIdx.x * THREADS + threadIdx.x, all = gridDim.x * THREADS;
    const unsigned rounds = n / (all * WIDTH);
    for (unsigned round = 0; round < rounds; round++) {
        const uint4 bits = __ldcs((const uint4 *)keys + round * all + me);
        real loaded[WIDTH];
        memcpy(loaded, &bits, sizeof bits);
#pragma unroll
        for (int e = 0; e < WIDTH; e++) {
            atomicAdd(&bins[bin_of(loaded[e])], 1);
        }
    }
#pragma unroll 4
    for (unsigned i = rounds * all * WIDTH + me; i < n; i += all) {
        atomicAdd(&bins[bin_of(keys[i])], 1);
    }
    __syncthreads();
    if (threadIdx.x < BINS) {
        atomicAdd(&totals[threadIdx.x], bins[threadIdx.x]);
        __threadfence();
    }
    __syncthreads();
    const bool is_last = threadIdx.x == 0 && atomicInc(&ended, gridDim.x - 1) == gridDim.x - 1;
    if (__syncthreads_or(is_last) && threadIdx.x < BINS) {
        __threadfence();
        counts[threadIdx.x] = atomicExch(&totals[threadIdx.x], 0);
    }
}
} // namespace

extern "C" HISTOGRAM_KERNEL(TYPED(histogram_cuda_tuned), real) {
    count<<<BLOCKS_A_MULTIPROCESSOR * multiprocessors(), THREADS>>>(n, keys, counts);
}
