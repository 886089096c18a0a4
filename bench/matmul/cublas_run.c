/* The vendor's library on the same GPU and the same mapped data: the mark for every other variant.
 * No OpenMP is timed here, so that it takes as long under one compiler as under another. */
#include "bench/matmul/libraries/cublas.h"
#include "bench/matmul/parts.h"
#include "common/device/copies.h"

void cublas_run(const struct part *part, bool with_transfer) {
    const struct shape shape = part->product.shape;
    if (with_transfer) {
        driver_copy(TO_DEVICE, part->on_device.a, part->a, part->a_bytes, part->device);
        driver_copy(TO_DEVICE, part->on_device.b, part->b, part->b_bytes, part->device);
    }
    cublas_multiply(part->product.type, shape.m, shape.n, shape.k, part->on_device.a,
                    part->on_device.b, part->on_device.c);
    if (with_transfer) {
        driver_copy(FROM_DEVICE, part->c, part->on_device.c, part->c_bytes, part->device);
    }
    /* Its kernels can't be asked. The evidence is the driver's word that C is in a GPU's memory. */
    *part->proof = (struct proof){.recorded = part->proof->recorded + 1, .gpu_code = 1};
}
