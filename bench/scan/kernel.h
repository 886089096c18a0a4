/* What every kernel of scan looks like. */
#ifndef SCAN_KERNEL_H
#define SCAN_KERNEL_H

#include "common/application/kernel.h"

/* sums[i] = x[0] + ... + x[i] */
#define SCAN_KERNEL(name, type) void name(int64_t n, const type *x, type *sums, WHERE_TO_RUN)

#endif
