#include "bench/batched/kernel.h"

static __global__ void each_product(int64_t count, int side, const real *a, const real *b,
                                    real *c) {
    const int64_t i = int64_t(blockIdx.x) * CUDA_THREADS + threadIdx.x;
    if (i < count) {
        multiply_one(side, a, b, c, i);
    }
}

extern "C" BATCHED_KERNEL(TYPED(batched_cuda), real) {
    each_product<<<divide_up(count, CUDA_THREADS), CUDA_THREADS>>>(count, side, a, b, c);
}
