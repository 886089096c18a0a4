/* A thread takes the widest aligned pack of a row that nx allows, through a few rows and planes.
 * Blocks are short-lived and go through memory in order, so the caches serve most neighbours. */
#include "bench/stencil/kernel.h"

extern "C" STENCIL_KERNEL(TYPED(stencil_cuda), real);

namespace {
template <int WIDTH> struct alignas(WIDTH * sizeof(real)) Pack {
    real at[WIDTH];
};

/* Past a face, a thread works on that face again. */
template <int WIDTH, int ROWS, int PLANES>
__global__ void __launch_bounds__(256)
    update(unsigned packs, int ny, int nz, const Pack<WIDTH> *__restrict__ in,
           Pack<WIDTH> *__restrict__ out) {
    const unsigned column = blockIdx.x * blockDim.x + threadIdx.x, x = column % packs;
    const int top = min(int(column / packs * blockDim.y + threadIdx.y) * ROWS, ny - 1);
    const int front = min(int(blockIdx.z * gridDim.y + blockIdx.y) * PLANES, nz - 1);
    const auto level = [=](int p) {
        return size_t(unsigned(max(min(front + p, nz - 1), 0))) * (packs * ny);
    };
    const auto place = [=](int r) { return max(min(top + r, ny - 1), 0) * packs + x; };
    const bool has_west = x > 0, has_east = x < packs - 1;
    Pack<WIDTH> cells[PLANES + 2][ROWS + 2];
    real west[PLANES][ROWS], east[PLANES][ROWS];
#pragma unroll
    for (int e = 0; e < (PLANES + 2) * (ROWS + 2); e++) {
        cells[e / (ROWS + 2)][e % (ROWS + 2)] =
            (in + level(e / (ROWS + 2) - 1))[place(e % (ROWS + 2) - 1)];
    }
#pragma unroll
    for (int e = 0; e < PLANES * ROWS; e++) {
        const real *own = (const real *)(in + level(e / ROWS));
        west[e / ROWS][e % ROWS] = own[place(e % ROWS) * WIDTH - has_west];
        east[e / ROWS][e % ROWS] = own[(place(e % ROWS) + has_east) * WIDTH];
    }

#pragma unroll
    for (int at = 0; at < PLANES * ROWS; at++) {
        const int p = at / ROWS, r = at % ROWS;
        const Pack<WIDTH> own = cells[p + 1][r + 1];
        const bool inner =
            (top + r > 0) & (top + r < ny - 1) & (front + p > 0) & (front + p < nz - 1);
        Pack<WIDTH> next;
#pragma unroll
        for (int e = 0; e < WIDTH; e++) {
            const real around = (e > 0 ? own.at[e - 1] : west[p][r]) +
                                (e < WIDTH - 1 ? own.at[e + 1] : east[p][r]) +
                                cells[p + 1][r].at[e] + cells[p + 1][r + 2].at[e] +
                                cells[p][r + 1].at[e] + cells[p + 2][r + 1].at[e];
            const bool moves = inner & (e > 0 || has_west) & (e < WIDTH - 1 || has_east);
            const real moved = OWN_WEIGHT * own.at[e] + NEIGHBOUR_WEIGHT * around;
            next.at[e] = moves ? moved : own.at[e];
        }
        (out + level(p))[place(r)] = next;
    }
}

/* A block's threads lie ACROSS along x, wrapping to later rows, and the rest along y. */
template <int WIDTH, int ROWS, int PLANES, int ACROSS>
void launch(int64_t nx, int64_t ny, int64_t nz, const real *in, real *out) {
    const dim3 block(ACROSS, 256 / ACROSS);
    const int64_t packs = nx / WIDTH, layers = divide_up(nz, PLANES),
                  stacks = divide_up(layers, 65535);
    const dim3 grid(divide_up(packs * divide_up(ny, block.y * ROWS), block.x),
                    divide_up(layers, stacks), stacks);
    update<WIDTH, ROWS, PLANES>
        <<<grid, block>>>(packs, ny, nz, (const Pack<WIDTH> *)in, (Pack<WIDTH> *)out);
}
} // namespace

extern "C" STENCIL_KERNEL(TYPED(stencil_cuda_tuned), real) {
    if (larger(nx * ny, nz) > 1 << 30) { /* Its places would overflow. */
        TYPED(stencil_cuda)(nx, ny, nz, in, out, device, teams, threads, proof);
    } else if (nx * sizeof(real) % 16 == 0) {
        launch<16 / sizeof(real), 1, 3, 32>(nx, ny, nz, in, out);
    } else if (nx * sizeof(real) % 8 == 0) {
        launch<8 / sizeof(real), 3, 2, 64>(nx, ny, nz, in, out);
    } else {
        launch<1, 2, 4, 64>(nx, ny, nz, in, out);
    }
}
