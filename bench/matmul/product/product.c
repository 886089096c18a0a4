#include "bench/matmul/product/product.h"

#include <inttypes.h>
#include <stdlib.h>

#include "common/base/allocate.h"
#include "common/base/message.h"
#include "common/base/random.h"

/* 2^58 elements: a size in bytes, and the sum of three, still fit a signed 64-bit offset. */
static const int64_t MOST_ELEMENTS = INT64_C(1) << 58;

struct shape shape_parse(const char *text) {
    int64_t sides[3] = {0};
    const size_t count = read_sides(text, MOST_ELEMENTS, sides, COUNT_OF(sides));
    if (count != 1 && count != 3) {
        fail(EXIT_USAGE,
             "--size was given '%s', but takes N or MxNxK, in whole numbers from 1 to %" PRId64
             ", such as 4096 or 1000x37x515.",
             text, MOST_ELEMENTS);
    }
    const struct shape shape = {sides[0], sides[1 % count], sides[2 % count]};
    if (shape.m > MOST_ELEMENTS / shape.n || shape.m > MOST_ELEMENTS / shape.k ||
        shape.n > MOST_ELEMENTS / shape.k) {
        fail(EXIT_USAGE,
             "--size was given '%s', which is too large: a matrix may have %" PRId64
             " elements at most, or its size in bytes overflows.",
             text, MOST_ELEMENTS);
    }
    return shape;
}

struct short_text shape_text(struct shape shape) {
    return format_short("%" PRId64 "x%" PRId64 "x%" PRId64, shape.m, shape.n, shape.k);
}

double shape_flops(struct shape shape) {
    return 2 * (double)shape.m * (double)shape.n * (double)shape.k;
}

double product_bytes(struct shape shape, enum element type) {
    return (double)(shape.m * shape.k + shape.k * shape.n + shape.m * shape.n) *
           (double)element_size(type);
}

double product_host_bytes(struct shape shape, enum element type) {
    /* The check keeps a sign for each column, and two wide sums for each row of B. */
    return product_bytes(shape, type) + (double)shape.n +
           2 * (double)shape.k * (double)sizeof(long double);
}

struct product product_filled(struct product product) {
    const struct shape shape = product.shape;
    fill_random(product.type, product.a, shape.m * shape.k, random_bits(product.seed, 0));
    fill_random(product.type, product.b, shape.k * shape.n, random_bits(product.seed, 1));
    fill_nan(product.type, product.c, shape.m * shape.n);
    return product;
}

struct product product_new(struct shape shape, enum element type, uint64_t seed) {
    return product_filled((struct product){
        .shape = shape,
        .type = type,
        .seed = seed,
        .a = allocate_aligned((size_t)(shape.m * shape.k), element_size(type)),
        .b = allocate_aligned((size_t)(shape.k * shape.n), element_size(type)),
        .c = allocate_aligned((size_t)(shape.m * shape.n), element_size(type)),
    });
}

void product_free(struct product *product) {
    free(product->a);
    free(product->b);
    free(product->c);
    *product = (struct product){0};
}
