#include "bench/stencil/march.h"

static __global__ void each_cell(int64_t nx, int64_t ny, int64_t nz, const real *in, real *out) {
    const int64_t i = int64_t(blockIdx.x) * TEAM_LANES + threadIdx.x;
    if (i < nx * ny * nz) {
        update_cell(nx, ny, nz, in, out, i % nx, i / nx % ny, i / nx / ny);
    }
}

extern "C" STENCIL_KERNEL(TYPED(stencil_cuda), real) {
    each_cell<<<divide_up(nx * ny * nz, TEAM_LANES), TEAM_LANES>>>(nx, ny, nz, in, out);
}

/* Given these bounds, nvcc takes all the registers that four teams leave, and is faster. */
static __global__ void __launch_bounds__(TEAM_LANES, 4)
    each_tile(int nx, int ny, int nz, const real *__restrict__ in, real *__restrict__ out) {
    march_tile(nx, ny, nz, in, out, blockIdx.x);
}

extern "C" STENCIL_KERNEL(TYPED(stencil_cuda_tuned), real) {
    each_tile<<<count_tiles(nx, ny, nz), TEAM_LANES>>>(nx, ny, nz, in, out);
}
