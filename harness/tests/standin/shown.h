// What the stand-in driver shows the stand-in CUPTI, before and after each call that it traces.
#ifndef OFFBENCH_STANDIN_SHOWN_H
#define OFFBENCH_STANDIN_SHOWN_H

#include <stdbool.h>
#include <stdint.h>

// CUPTI's domains, and its ids for resources and for the driver's functions.
enum { DRIVER_API = 1, RESOURCE = 3 };
enum { CONTEXT_CREATED = 1, CONTEXT_ENDING = 2 };
enum {
    MEM_ALLOC = 243,
    MEM_ALLOC_PITCH = 244,
    MEM_FREE = 245,
    MEM_RANGE = 246,
    MEM_ALLOC_FROM_POOL = 611
};
enum { COPY_IN = 276, COPY_IN_LATER = 277, COPY_OUT = 278, COPY_OUT_LATER = 279 };
enum { COPY_ANY = 305, COPY_PEER = 319, COPY_BATCH = 796 };
enum { DEVICE_COUNT = 4, LAUNCH_KERNEL = 307, CONTEXT_DESTROY = 322, CONTEXT_RELEASE = 544 };

struct shown {
    int domain;
    uint32_t id;
    const void *parameters;
    const char *kernel;
    uint64_t bytes_in, bytes_out; // of a copy
    bool is_pinned, has_returned;
    int result;
    void *context; // it starts with its device's ordinal
};

struct shown_launch {
    const void *function;
    unsigned grid[3], block[3];
};

struct shown_copy {
    const void *to, *from;
    uint64_t bytes;
};

#endif
