#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include "bench/reduce/kernel.h"
#include "common/application/cuda/support.h"

namespace {
struct row_start {
    int64_t n, columns;
    __host__ __device__ int operator()(int row) const {
        return int(smaller(row * columns, n));
    }
};
} // namespace

extern "C" REDUCE_KERNEL(TYPED(reduce_cub), real) {
    const auto starts =
        thrust::make_transform_iterator(thrust::counting_iterator<int>(0), row_start{n, columns});
    with_workspace([&](void *workspace, size_t &bytes) {
        if (reduction == SUM) {
            return cub::DeviceReduce::Sum(workspace, bytes, x, (real *)out, int(n));
        }
        if (reduction == ARGMAX) {
            return cub::DeviceReduce::ArgMax(workspace, bytes, x, thrust::discard_iterator<>(),
                                             (int32_t *)out, n);
        }
        return cub::DeviceSegmentedReduce::Sum(workspace, bytes, x, (real *)out,
                                               int(divide_up(n, columns)), starts, starts + 1);
    });
}
