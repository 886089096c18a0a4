/* A library of its own, which only the runs of `trace --check` preload. It stands in front of
 * malloc to learn where each allocation ends, and puts an emulated device's between closed pages.
 */
#ifndef TRACE_HEAP_H
#define TRACE_HEAP_H

#include <stdbool.h>
#include <stddef.h>

#define HEAP_SYMBOL "offbench_heap"

enum origin { FOR_HOST, FOR_DEVICE, FENCED };

struct allocation {
    char *start;
    size_t bytes;
    enum origin origin;
    size_t before, after; /* if it is fenced, the open bytes on each side */
    size_t closed;        /* and the closed ones beyond those */
};

struct heap {
    /* Any allocation that overlaps these bytes. */
    bool (*find)(const void *address, size_t bytes, struct allocation *found);
    /* This thread's next allocation of this size has this origin. */
    void (*expect)(size_t bytes, enum origin origin);
    /* This thread now allocates only for a runtime, or for the check. That is not recorded. */
    void (*ignore)(bool is_ignored);
    /* While a kernel runs, whatever any thread allocates is for the device. */
    _Atomic bool is_in_kernel;
};

#endif
