/* Launching a variant's kernel on a product, for matmul and for what builds on it. */
#ifndef MATMUL_LAUNCH_H
#define MATMUL_LAUNCH_H

#include "bench/matmul/kernel.h"
#include "bench/matmul/product/case.h"

/* A variant's optional `detail`. */
struct matmul_detail {
    bool sized_for_gpu;          /* asks for more teams and threads than a CPU's runtime grants */
    bool pipelined;              /* see pipelined.h */
    const char *(*remark)(void); /* for the note of a case that ran */
};

/* The two kernels of a file in variants/, and its row. They are NULL unless it is `built`. */
// clang-format off
#define DECLARE_KERNELS(file, ...) \
    MATMUL_KERNEL(matmul_##file##_f32, float); \
    MATMUL_KERNEL(matmul_##file##_f64, double);
#define VARIANT_OF(file, built, ...) \
    {__VA_ARGS__, .kernels = {(built) ? (any_function *)matmul_##file##_f32 : NULL, \
                              (built) ? (any_function *)matmul_##file##_f64 : NULL}}
#define DETAIL(...) .detail = &(const struct matmul_detail){__VA_ARGS__}
// clang-format on

extern const struct variant matmul_variants[];

/* The fastest OpenMP variant for a device under this compiler. */
const struct variant *fastest_variant(const struct device *device);

void product_launch(const struct variant *variant, const struct product *product,
                    const struct device *device, int teams, int threads, struct proof *proof);

#endif
