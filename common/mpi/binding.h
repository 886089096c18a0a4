/* Giving each rank a device, and finding out which ranks share one. */
#ifndef COMMON_MPI_BINDING_H
#define COMMON_MPI_BINDING_H

#include "common/driver/benchmark.h"

struct binding {
    struct device device; /* this rank's */
    int sharers;          /* ranks known to be on that device, this one included */
    int devices, nodes;   /* distinct ones, among all ranks */
    bool uncertain;       /* some GPUs can't be told apart, so `devices` is an upper bound */
};

/* Optional, before world_start: opens the device that the launcher's local rank implies. A
 * CUDA-aware MPI sets itself up in the current context, and GCC's runtime has made none by then. */
void binding_open_early(const char *request);

/* Every rank calls this, before it maps anything. For "auto" and "all" a rank takes the device of
 * its node-local rank, round-robin among those that it sees. A number is every rank's device.
 * Rank 0 prints the map, and warns where ranks share a device while another stands idle. Waits for
 * a GPU poll from here on. */
struct binding binding_choose(const char *request);

/* Sets a case's `ranks`. Adds gpus=N to its params where N is known, and nodes=N where
 * there are several. Its note says when the ranks are not one to a GPU, or may not be. */
void binding_describe(const struct binding *binding, struct bench_case *c);

/* memory_require for bytes that every rank of the node, or of the device, needs too. */
void binding_require_memory(const struct binding *binding, double host_bytes, double device_bytes,
                            const char *what);

#endif
