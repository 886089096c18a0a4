/* The rung that hides its copies: A and C travel in panels of rows, from and to pinned memory. */
#ifndef MATMUL_PIPELINED_H
#define MATMUL_PIPELINED_H

#include "bench/matmul/parts.h"
#include "common/memory/host_buffer.h"

struct pinned_matrices {
    struct host_buffer a, b, c;
};

/* As product_new, in pinned memory where that can be had. Release it with pinned_product_free. */
struct product pinned_product_new(struct shape shape, enum element type, uint64_t seed,
                                  const struct device *device, struct pinned_matrices *matrices);
void pinned_product_free(struct pinned_matrices *matrices);

/* Without transfers there is nothing to hide, and it is the fastest variant alone. */
void pipelined_run(const struct part *part, bool with_transfer, int teams, int threads);

#endif
