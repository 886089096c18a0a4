/* What every kernel of histogram looks like. */
#ifndef HISTOGRAM_KERNEL_H
#define HISTOGRAM_KERNEL_H

#include "common/application/kernel.h"

enum { BINS = 256 };

/* Counts the keys, which are in [0, 1), in bins of equal width. Clearing the counts is part of it.
 */
#define HISTOGRAM_KERNEL(name, type)                                                               \
    void name(int64_t n, const type *keys, int32_t *counts, WHERE_TO_RUN)

#ifdef REAL_BITS
ON_BOTH_SIDES int bin_of(real key) {
    return (int)(key * BINS);
}
#endif

#endif
