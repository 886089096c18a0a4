#include "bench/nbody/tile.h"

static __global__ void each_body(int64_t n, const real *bodies, real *pulls) {
    const int64_t i = int64_t(blockIdx.x) * TEAM_LANES + threadIdx.x;
    if (i < n) {
        pull_body(n, bodies, pulls, i);
    }
}

extern "C" NBODY_KERNEL(TYPED(nbody_cuda), real) {
    each_body<<<divide_up(n, TEAM_LANES), TEAM_LANES>>>(n, bodies, pulls);
}

static __global__ void each_tile(int64_t n, const real *__restrict__ bodies,
                                 real *__restrict__ pulls) {
    __shared__ real parts[TEAM_WARPS][TILE * AXES];
    pull_tile(n, bodies, pulls, blockIdx.x, parts);
}

extern "C" NBODY_KERNEL(TYPED(nbody_cuda_tuned), real) {
    each_tile<<<divide_up(n, TILE), TEAM_LANES>>>(n, bodies, pulls);
}
