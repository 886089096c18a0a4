/* Two checks of C = A B, both summed in long double.
 *
 * Every row of C x, with x a random vector of signs, is set against A (B x). That reads all of C,
 * so one wrong element shows. A sample of elements is also set against its exact dot product,
 * which shows a loss of precision too small for the first check.
 *
 * Rounding errors add like a random walk, so both measure the error against the 2-norm of the
 * terms summed. The worst-case bound, K eps times their 1-norm, would let TF32 pass from K = 512.
 */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench/matmul/product/product.h"
#include "common/base/allocate.h"
#include "common/base/random.h"

enum { CORNERS = 4, ON_EDGES = 64, SAMPLED = 256, WORTH_THREADS = 1 << 18 };

struct sum {
    long double value, squares; /* of the terms, and of their squares */
};

struct worst {
    double error;
    int64_t place;
};

static struct worst worse(struct worst a, struct worst b) {
    return b.error > a.error || (b.error == a.error && b.place < a.place) ? b : a;
}

/* The error that a sum of k products may have, relative to the 2-norm of its terms. */
static double tolerance(enum element type, int64_t k) {
    return 4 * sqrt((double)k) * element_epsilon(type);
}

/* A NaN counts as an infinite error, so that no comparison can lose it. */
static double relative_error(long double found, struct sum expected) {
    if (found == expected.value) {
        return 0;
    }
    const double error = (double)(fabsl(found - expected.value) / sqrtl(expected.squares));
    return isnan(error) ? INFINITY : error;
}

/* Of a row of C, or else of B. */
static struct sum signed_row_sum(const struct product *p, bool of_c, int64_t row,
                                 const signed char *signs) {
    struct sum sum = {0, 0};
    for (int64_t j = 0; j < p->shape.n; j++) {
        const double value = signs[j] * (of_c ? element_get(p->type, p->c, row * p->shape.n + j)
                                              : product_b(p, row, j));
        sum.value += value;
        sum.squares += value * value;
    }
    return sum;
}

static double row_error(const struct product *p, int64_t i, const signed char *signs,
                        const struct sum *bx) {
    struct sum expected = {0, 0};
    for (int64_t l = 0; l < p->shape.k; l++) {
        const long double a = product_a(p, i, l);
        expected.value += a * bx[l].value;
        expected.squares += a * a * bx[l].squares;
    }
    return relative_error(signed_row_sum(p, true, i, signs).value, expected);
}

static struct worst worst_row(const struct product *p) {
    const struct shape shape = p->shape;
    signed char *signs = allocate((size_t)shape.n, sizeof *signs);
    struct sum *bx = allocate((size_t)shape.k, sizeof *bx);
    for (int64_t j = 0; j < shape.n; j++) {
        signs[j] = random_bits(random_bits(p->seed, 2), (uint64_t)j) & 1 ? 1 : -1;
    }
    struct worst worst = {0, 0};
#pragma omp parallel if (product_bytes(shape, p->type) > WORTH_THREADS)
    {
#pragma omp for
        for (int64_t l = 0; l < shape.k; l++) {
            bx[l] = signed_row_sum(p, false, l, signs);
        }
        struct worst mine = {0, 0};
#pragma omp for nowait
        for (int64_t i = 0; i < shape.m; i++) {
            mine = worse(mine, (struct worst){row_error(p, i, signs, bx), i});
        }
#pragma omp critical
        worst = worse(worst, mine);
    }
    free(signs);
    free(bx);
    return worst;
}

/* The offset in C of a sample: the corners first, then places on the edges, then anywhere. */
static int64_t sampled_place(const struct product *p, int sample) {
    const int64_t m = p->shape.m, n = p->shape.n;
    if (m * n <= SAMPLED) {
        return sample;
    }
    int64_t i = (int64_t)(random_bits(random_bits(p->seed, 3), (uint64_t)sample) % (uint64_t)m);
    int64_t j = (int64_t)(random_bits(random_bits(p->seed, 4), (uint64_t)sample) % (uint64_t)n);
    if (sample < CORNERS) {
        i = sample & 1 ? m - 1 : 0;
        j = sample & 2 ? n - 1 : 0;
    } else if (sample < ON_EDGES && sample & 1) {
        i = sample & 2 ? m - 1 : 0;
    } else if (sample < ON_EDGES) {
        j = sample & 2 ? n - 1 : 0;
    }
    return i * n + j;
}

static struct sum exact_element(const struct product *p, int64_t place) {
    const int64_t n = p->shape.n, k = p->shape.k, i = place / n, j = place % n;
    struct sum sum = {0, 0};
    for (int64_t l = 0; l < k; l++) {
        const long double term = (long double)product_a(p, i, l) * product_b(p, l, j);
        sum.value += term;
        sum.squares += term * term;
    }
    return sum;
}

static struct worst worst_element(const struct product *p) {
    const int64_t elements = p->shape.m * p->shape.n;
    const int count = elements < SAMPLED ? (int)elements : SAMPLED;
    struct worst worst = {0, 0};
#pragma omp parallel for if (count * (double)p->shape.k > WORTH_THREADS)
    for (int sample = 0; sample < count; sample++) {
        const int64_t place = sampled_place(p, sample);
        const double error =
            relative_error(element_get(p->type, p->c, place), exact_element(p, place));
#pragma omp critical
        worst = worse(worst, (struct worst){error, place});
    }
    return worst;
}

struct check product_check(const struct product *product) {
    const double allowed = tolerance(product->type, product->shape.k);
    const struct worst element = worst_element(product), row = worst_row(product);
    struct check check = {.error = fmax(element.error, row.error)};
    check.passed = check.error <= allowed;
    if (element.error > allowed) {
        snprintf(check.note, sizeof check.note,
                 "C[%" PRId64 "][%" PRId64 "] is %.9g, not %.9Lg (error %.2g, allowed %.2g)",
                 product->first_row + element.place / product->shape.n,
                 product->first_column + element.place % product->shape.n,
                 element_get(product->type, product->c, element.place),
                 exact_element(product, element.place).value, element.error, allowed);
    } else if (row.error > allowed) {
        snprintf(check.note, sizeof check.note,
                 "row %" PRId64 " of C holds a wrong value or a NaN (error %.2g, allowed %.2g)",
                 product->first_row + row.place, row.error, allowed);
    }
    return check;
}
