/* Whether a scratch array will fit, worked out before a kernel can overflow anything. */
#ifndef SCRATCH_OVERFLOW_H
#define SCRATCH_OVERFLOW_H

#include "bench/scratch/kernels.h"
#include "common/driver/child.h"
#include "common/memory/held.h"

/* The stack that holds a case's array. */
struct stack {
    double array_bytes, bytes; /* `bytes` is 0 where the array is elsewhere, or the size unknown */
    char remedy[120];
    bool or_heap; /* LLVM puts a team's array on its heap, unless it optimises that away */
};

struct stack stack_for(enum placement placement, double array_bytes, const struct device *device);

/* Skips the case if the array outgrows its stack, or if what it takes of the device's
 * memory, with the matrices and workspace, is more than is free. */
void skip_unless_room(struct bench_case *c, enum placement placement, const struct stack *stack,
                      double other_bytes);

/* Skips the case, and returns true, if a kernel's death looks like a lack of room. */
bool skip_if_overflowed(struct bench_case *c, const struct stack *stack,
                        const struct ending *ending);

#endif
