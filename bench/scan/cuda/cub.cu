#include <cub/device/device_scan.cuh>

#include "bench/scan/kernel.h"
#include "common/application/cuda/support.h"

extern "C" SCAN_KERNEL(TYPED(scan_cub), real) {
    with_workspace([&](void *workspace, size_t &bytes) {
        return cub::DeviceScan::InclusiveSum(workspace, bytes, x, sums, int(n));
    });
}
