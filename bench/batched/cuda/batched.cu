#include "bench/batched/group.h"

static __global__ void each_product(int64_t count, int side, const real *a, const real *b,
                                    real *c) {
    const int64_t i = int64_t(blockIdx.x) * TEAM_LANES + threadIdx.x;
    if (i < count) {
        multiply_one(side, a, b, c, i);
    }
}

extern "C" BATCHED_KERNEL(TYPED(batched_cuda), real) {
    each_product<<<divide_up(count, TEAM_LANES), TEAM_LANES>>>(count, side, a, b, c);
}

static __global__ void each_group(int64_t count, int side, const real *__restrict__ a,
                                  const real *__restrict__ b, real *__restrict__ c) {
    __shared__ operands memory;
    multiply_group(count, side, a, b, c, blockIdx.x, &memory);
}

extern "C" BATCHED_KERNEL(TYPED(batched_cuda_tuned), real) {
    each_group<<<divide_up(count, products_in_group(side)), TEAM_LANES>>>(count, side, a, b, c);
}
