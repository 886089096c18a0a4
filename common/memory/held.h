/* How much device memory this process holds. Asking creates no context. */
#ifndef COMMON_HELD_H
#define COMMON_HELD_H

#include "common/base/bytes.h"
#include "common/device/device.h"
#include "common/output/results.h"
#include "common/vendor/nvml.h"

enum { MOST_GPUS = 32 };

/* What a reading counts. */
enum usage_basis {
    USAGE_UNKNOWN,
    USAGE_OF_PROCESS,
    USAGE_OF_CARD,  /* every process on the GPU, as in containers: only differences mean anything */
    USAGE_RESIDENT, /* the host memory of this process, where the device is a CPU */
};

struct usage {
    enum usage_basis basis;
    double bytes;
};

/* Every GPU of the node, in nvidia-smi's order. One that can't be read has no UUID. */
struct node_usage {
    int count;
    struct nvml_gpu gpus[MOST_GPUS];
};

struct usage usage_on(const struct device *device);
double usage_resident_bytes(void);

/* What a row should say of figures on this basis: "" for USAGE_OF_PROCESS. */
const char *usage_caveat(enum usage_basis basis);

/* The row of one such figure: adds that caveat, or skips it where the basis is unknown. */
struct estimate usage_reading(double bytes, enum usage_basis basis, struct result *row);

void usage_read_node(struct node_usage *node);

#endif
