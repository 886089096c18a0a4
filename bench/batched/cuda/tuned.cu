/* A block copies several products to shared memory, padded to a side that is a multiple of four. A
 * thread then computes a few rows of 16 bytes each. */
#include <cuda_pipeline.h>

#include "bench/batched/kernel.h"

namespace {
constexpr int THREADS = 256, WIDTH = 16 / sizeof(real), ROOM = 4 * THREADS * WIDTH;

struct alignas(16) Pack {
    real at[WIDTH];
};

/* Below a side of four, a thread takes single elements straight from device memory. */
template <int SIDE>
__global__ void tiny(int64_t elements, const real *__restrict__ a, const real *__restrict__ b,
                     real *__restrict__ c) {
    constexpr unsigned AREA = SIDE * SIDE, SPAN = 4 * THREADS / AREA * AREA;
    const int64_t first = int64_t(blockIdx.x) * SPAN;
    const unsigned last = unsigned(smaller(elements - first, SPAN)) - 1;
    real sums[4] = {};
    for (int item = 0; item < 4; item++) {
        const unsigned e = min(threadIdx.x + item * THREADS, last);
        for (int l = 0; l < SIDE; l++) {
            sums[item] +=
                a[first + e / SIDE * SIDE + l] * b[first + e / AREA * AREA + e % SIDE + l * SIDE];
        }
    }
    for (int item = 0; item < 4; item++) {
        c[first + min(threadIdx.x + item * THREADS, last)] = sums[item];
    }
}

template <int PADDED, bool EXACT>
__global__ void __launch_bounds__(THREADS)
    staged(int64_t count, int side, const real *__restrict__ a, const real *__restrict__ b,
           real *__restrict__ c) {
    constexpr int AREA = PADDED * PADDED, PRODUCTS = ROOM / AREA,
                  ROWS = PADDED < 16 ? PADDED / 4 : 4;
    constexpr int PACKS = PADDED / WIDTH, APART = PADDED / ROWS * PACKS;
    constexpr int TURNS = (PRODUCTS * APART + THREADS - 1) / THREADS;
    __shared__ Pack left[ROOM / WIDTH], right[ROOM / WIDTH];
    const int products = int(smaller(count - int64_t(blockIdx.x) * PRODUCTS, PRODUCTS));
    const int elements = products * side * side;
    const int64_t first = int64_t(blockIdx.x) * PRODUCTS * side * side;
    const unsigned inverse = ~0U / side + 1;
    const auto padded = [=](unsigned e) {
        const unsigned row = __umulhi(e, inverse), product = __umulhi(row, inverse);
        return e + (PADDED - side) * (row + product * PADDED);
    };
    if (!EXACT) {
        for (int p = threadIdx.x; p < ROOM / WIDTH; p += THREADS) {
            left[p] = right[p] = Pack{};
        }
        __syncthreads();
    }
    constexpr int STEP = EXACT ? WIDTH : 1;
#pragma unroll 4
    for (int e = threadIdx.x * STEP; e < elements; e += THREADS * STEP) {
        const unsigned place = EXACT ? e : padded(e);
        __pipeline_memcpy_async(left->at + place, a + first + e, STEP * sizeof(real));
        __pipeline_memcpy_async(right->at + place, b + first + e, STEP * sizeof(real));
    }
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();

    Pack sums[TURNS][ROWS] = {};
#pragma unroll
    for (int turn = 0; turn < TURNS; turn++) {
        const unsigned tile = threadIdx.x + turn * THREADS, base = tile / APART * (AREA / WIDTH);
#pragma unroll 2
        for (int p = 0; p < PACKS && tile < PRODUCTS * APART; p++) {
            Pack column[WIDTH];
            for (int l = 0; l < WIDTH; l++) {
                column[l] = right[base + (p * WIDTH + l) * PACKS + tile % PACKS];
            }
#pragma unroll
            for (int r = 0; r < ROWS; r++) {
                const Pack row = left[base + tile % APART / PACKS * PACKS + r * APART + p];
#pragma unroll
                for (int e = 0; e < WIDTH * WIDTH; e++) {
                    sums[turn][r].at[e % WIDTH] +=
                        row.at[e / WIDTH] * column[e / WIDTH].at[e % WIDTH];
                }
            }
        }
    }
    if (!EXACT) {
        __syncthreads();
    }
    Pack *results = EXACT ? (Pack *)(c + first) : left;
#pragma unroll
    for (int e = 0; e < TURNS * ROWS; e++) {
        if (const int tile = threadIdx.x + e / ROWS * THREADS; tile < products * APART) {
            results[tile / APART * (AREA / WIDTH) + tile % APART + e % ROWS * APART] =
                sums[e / ROWS][e % ROWS];
        }
    }
    if (!EXACT) {
        __syncthreads();
#pragma unroll 4
        for (int e = threadIdx.x; e < elements; e += THREADS) {
            c[first + e] = ((const real *)left)[padded(e)];
        }
    }
}

template <int PADDED> void launch(int64_t count, int side, const real *a, const real *b, real *c) {
    if constexpr (PADDED < LONGEST_SIDE) {
        if (side > PADDED) {
            return launch<PADDED + 4>(count, side, a, b, c);
        }
    }
    const auto kernel = side == PADDED ? staged<PADDED, true> : staged < PADDED, PADDED == 4 > ;
    kernel<<<divide_up(count, ROOM / (PADDED * PADDED)), THREADS>>>(count, side, a, b, c);
}
} // namespace

extern "C" BATCHED_KERNEL(TYPED(batched_cuda_tuned), real) {
    if (side >= 4) {
        return launch<4>(count, side, a, b, c);
    }
    const auto kernel = side == 1 ? tiny<1> : side == 2 ? tiny<2> : tiny<3>;
    kernel<<<divide_up(count, 4 * THREADS / (side * side)), THREADS>>>(count * side * side, a, b,
                                                                       c);
}
