/* A matrix product as a test problem: its shape, its inputs, and the check of its result. */
#ifndef MATMUL_PRODUCT_H
#define MATMUL_PRODUCT_H

#include <stdint.h>

#include "common/base/element.h"
#include "common/base/random.h"
#include "common/base/text.h"
#include "common/driver/check.h"

/* C (m x n) = A (m x k) B (k x n), row-major. */
struct shape {
    int64_t m, n, k;
};

struct product {
    struct shape shape;
    enum element type;
    uint64_t seed;
    void *a, *b, *c;

    /* For one block of a larger C, which has `whole_n` columns. Then `a` and `b` are NULL. */
    int64_t first_row, first_column, whole_n;
};

/* Element `index` of input 0 (A) or 1 (B), made afresh where the matrix is not held. */
static inline double product_input(const struct product *p, int input, int64_t index) {
    const double value = random_uniform(random_bits(p->seed, (uint64_t)input), (uint64_t)index);
    return p->type == F32 ? (float)value : value;
}

static inline double product_a(const struct product *p, int64_t i, int64_t l) {
    return p->a ? element_get(p->type, p->a, i * p->shape.k + l)
                : product_input(p, 0, (p->first_row + i) * p->shape.k + l);
}

static inline double product_b(const struct product *p, int64_t l, int64_t j) {
    return p->b ? element_get(p->type, p->b, l * p->shape.n + j)
                : product_input(p, 1, l * p->whole_n + p->first_column + j);
}

/* Reads "N" or "MxNxK", or exits with a usage error. No matrix of the shape overflows int64_t. */
struct shape shape_parse(const char *text);
struct short_text shape_text(struct shape shape); /* always "MxNxK" */
double shape_flops(struct shape shape);

/* Bytes of the three matrices, and of those with what the check needs on the host. */
double product_bytes(struct shape shape, enum element type);
double product_host_bytes(struct shape shape, enum element type);

/* A and B are uniform in [-1, 1], from the seeds random_bits(seed, 0) and (seed, 1). C is NaN. */
struct product product_new(struct shape shape, enum element type, uint64_t seed);
struct product product_filled(struct product product); /* the same, in the caller's memory */
void product_free(struct product *product);

/* Checks all of C in O(n^2) time, and a sample of its elements exactly. */
struct check product_check(const struct product *product);

#endif
