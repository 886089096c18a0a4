/* patch_on_cpu SHAPE: whether a warp of GCC's `tuned` gets a product of one patch right. */
#ifndef REAL_BITS
#define REAL_BITS 64
#endif

#include "ptx_on_cpu.h"

#include "bench/matmul/product/product.h"
#include "bench/matmul/tuned/direct.h"

int main(int argc, char **argv) {
    const struct shape s = shape_parse(argv[argc - 1]);
    struct product product = product_new(s, REAL_BITS == 32 ? F32 : F64, 1);
    const struct view v = {product.a, product.b, s.n, s.k, (int)s.m, (int)s.n};
    const struct patch p = {4, 8, 1, rows_are_aligned(v.a, s.k) && rows_are_aligned(v.b, s.n)};
#pragma omp parallel num_threads(32)
    {
        double sums[32][2] = {{0}};
        multiply_slabs(p, v, 0, 1, thread_number(), sums);
        store_patch(p, v, product.c, thread_number(), sums);
    }
    const bool passed = product_check(&product).passed;
    product_free(&product);
    return !passed;
}
