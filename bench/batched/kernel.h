/* What every kernel of batched looks like, and the loop body of `host` and `cuda`. */
#ifndef BATCHED_KERNEL_H
#define BATCHED_KERNEL_H

#include "common/application/kernel.h"

enum { LONGEST_SIDE = 32 };

/* c[i] = a[i] b[i], for `count` square, row-major matrices that lie one after another. */
#define BATCHED_KERNEL(name, type)                                                                 \
    void name(int64_t count, int side, const type *a, const type *b, type *c, WHERE_TO_RUN)

#ifdef REAL_BITS
BEGIN_DECLARE_TARGET
/* As an application writes it, with a private array that has room for the largest. */
ALWAYS_INLINE void multiply_one(int side, const real *a, const real *b, real *c, int64_t product) {
    const int64_t start = product * side * side;
    real scratch[LONGEST_SIDE * LONGEST_SIDE];
    for (int i = 0; i < side; i++) {
        for (int j = 0; j < side; j++) {
            scratch[j * side + i] = b[start + i * side + j];
        }
    }
    for (int i = 0; i < side; i++) {
        for (int j = 0; j < side; j++) {
            real sum = 0;
            for (int l = 0; l < side; l++) {
                sum += a[start + i * side + l] * scratch[j * side + l];
            }
            c[start + i * side + j] = sum;
        }
    }
}
END_DECLARE_TARGET
#endif

#endif
