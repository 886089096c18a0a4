#include <cub/device/device_histogram.cuh>

#include "bench/histogram/kernel.h"
#include "common/application/cuda/support.h"

extern "C" HISTOGRAM_KERNEL(TYPED(histogram_cub), real) {
    with_workspace([&](void *workspace, size_t &bytes) {
        return cub::DeviceHistogram::HistogramEven(workspace, bytes, keys, counts, BINS + 1,
                                                   real(0), real(1), n);
    });
}
