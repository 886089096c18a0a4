/* Whole arrays and long rows go to blocks, which add their results with an atomic. A short row goes
 * to a warp or a part of one. All read 16 bytes at once where they can. */
#include <cub/block/block_reduce.cuh>

#include "bench/reduce/kernel.h"
#include "common/application/cuda/support.h"

namespace {
constexpr int THREADS = 1024, FOR_SHORT_ROWS = 256, LOADS = 4, WIDTH = 16 / sizeof(real),
              LONG_ROW = 8192;

struct alignas(16) Pack {
    real at[WIDTH];
};

/* Calls visit(value, place) for this thread's elements from `first` to `end`, and some
 * times with `nothing`. Short rows share lines with their neighbours, so those are not read ONCE.
 */
template <bool ONCE, typename Visit>
__device__ void each_element(const real *__restrict__ x, unsigned first, unsigned end, unsigned me,
                             unsigned step, real nothing, Visit visit) {
    const unsigned body = min((first + WIDTH - 1) / WIDTH * WIDTH, end),
                   tail = max(end / WIDTH * WIDTH, body);
    for (unsigned i = first + me; i < body; i += step) {
        visit(x[i], i);
    }
    for (unsigned p = body / WIDTH + me; p < tail / WIDTH; p += LOADS * step) {
        Pack packs[LOADS];
#pragma unroll
        for (int load = 0; load < LOADS; load++) {
            const uint4 *from = (const uint4 *)x + min(p + load * step, tail / WIDTH - 1);
            const uint4 bits = ONCE ? __ldcs(from) : *from;
            memcpy(&packs[load], &bits, sizeof bits);
        }
#pragma unroll
        for (int e = 0; e < LOADS * WIDTH; e++) {
            const unsigned pack = p + e / WIDTH * step;
            visit(pack < tail / WIDTH ? packs[e / WIDTH].at[e % WIDTH] : nothing,
                  pack * WIDTH + e % WIDTH);
        }
    }
    for (unsigned i = tail + me; i < end; i += step) {
        visit(x[i], i);
    }
}

__global__ void add_short(int64_t n, int64_t columns, int lanes, const real *__restrict__ x,
                          real *sums) {
    const int64_t row = int64_t(blockIdx.x) * (FOR_SHORT_ROWS / lanes) + threadIdx.x / lanes;
    real sum = 0;
    each_element<false>(x, smaller(row * columns, n), smaller((row + 1) * columns, n),
                        threadIdx.x % lanes, lanes, 0, [&](real value, unsigned) { sum += value; });
    for (int distance = lanes / 2; distance > 0; distance /= 2) {
        sum += __shfl_down_sync(~0U, sum, distance);
    }
    if (threadIdx.x % lanes == 0 && row * columns < n) {
        sums[row] = sum;
    }
}

__global__ void add_long(int64_t n, int64_t columns, int64_t span, const real *__restrict__ x,
                         real *sums) {
    const int64_t start = blockIdx.x * columns, end = smaller(start + columns, n);
    const int64_t first = smaller(start + blockIdx.y * span, end);
    real sum = 0;
    each_element<true>(x, first, smaller(first + span, end), threadIdx.x, THREADS, 0,
                       [&](real value, unsigned) { sum += value; });
    sum = cub::BlockReduce<real, THREADS>().Sum(sum);
    if (threadIdx.x == 0) {
        atomicAdd(&sums[blockIdx.x], sum);
    }
}

__device__ candidate best_in_block(candidate own) {
    return cub::BlockReduce<candidate, THREADS>().Reduce(
        own, [](candidate a, candidate b) { return better(a, b); });
}

/* A thread meets its elements in order, so only a larger one replaces its best. */
__global__ void search(int64_t n, int64_t span, const real *__restrict__ x, candidate *found) {
    candidate own = no_candidate();
    each_element<true>(x, blockIdx.x * span, smaller((blockIdx.x + 1) * span, n), threadIdx.x,
                       THREADS, -INFINITY, [&](real value, unsigned place) {
                           own = value > own.value ? candidate{value, int32_t(place)} : own;
                       });
    if (own = best_in_block(own); threadIdx.x == 0) {
        found[blockIdx.x] = own;
    }
}

__global__ void choose(int count, const candidate *__restrict__ found, int32_t *place) {
    candidate own = no_candidate();
#pragma unroll 8
    for (int i = threadIdx.x; i < count; i += THREADS) {
        own = better(own, found[i]);
    }
    if (own = best_in_block(own); threadIdx.x == 0) {
        *place = own.place;
    }
}
} // namespace

extern "C" REDUCE_KERNEL(TYPED(reduce_cuda_tuned), real) {
    columns = reduction == ROWS ? smaller(columns, n) : n;
    const int64_t rows = divide_up(n, columns);
    const int64_t span =
        chunk_length(columns, LOADS * WIDTH * THREADS, int(divide_up(MOST_CHUNKS, rows)));
    const int parts = int(divide_up(columns, span));
    if (reduction == ARGMAX) {
        candidate *found = (candidate *)references_workspace(MOST_CHUNKS * sizeof *found);
        search<<<parts, THREADS>>>(n, span, x, found);
        choose<<<1, THREADS>>>(parts, found, (int32_t *)out);
    } else if (columns >= LONG_ROW) {
        cudaMemsetAsync(out, 0, rows * sizeof(real));
        add_long<<<dim3(rows, parts), THREADS>>>(n, columns, span, x, (real *)out);
    } else {
        int lanes = 1;
        while (lanes < 32 && 8 * WIDTH * lanes <= columns) {
            lanes *= 2;
        }
        add_short<<<divide_up(rows, FOR_SHORT_ROWS / lanes), FOR_SHORT_ROWS>>>(n, columns, lanes, x,
                                                                               (real *)out);
    }
}
