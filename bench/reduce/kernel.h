/* What every kernel of reduce looks like. */
#ifndef REDUCE_KERNEL_H
#define REDUCE_KERNEL_H

#include <math.h>

#include "common/application/kernel.h"

enum reduction {
    SUM,    /* `out` is one element */
    ARGMAX, /* it is an int32_t: the first place of the largest */
    ROWS,   /* it has the sum of each `columns` elements. The last row may be short */
};

#define REDUCE_KERNEL(name, type)                                                                  \
    void name(enum reduction reduction, int64_t n, int64_t columns, const type *x, void *out,      \
              WHERE_TO_RUN)

#ifdef REAL_BITS
struct candidate {
    real value;
    int32_t place;
};

ON_BOTH_SIDES struct candidate no_candidate(void) {
    const struct candidate none = {-INFINITY, INT32_MAX};
    return none;
}

ON_BOTH_SIDES struct candidate better(struct candidate a, struct candidate b) {
    return b.value > a.value || (b.value == a.value && b.place < a.place) ? b : a;
}
#endif

#endif
