/* How much memory is free, so that a size is refused before anything is allocated. Byte counts are
 * doubles, which no product of sizes overflows. */
#ifndef COMMON_FREE_H
#define COMMON_FREE_H

#include "common/device/device.h"

double host_memory_total(void);

/* The least of what the kernel has available, what this process's cgroups leave, and what its
 * address-space limit leaves. */
double host_memory_free(void);

/* What the cgroups of this process leave, or INFINITY. `root` is "" but in tests. */
double cgroup_memory_free(const char *root);

/* A GPU's free memory, or INFINITY where the driver can't be asked. */
double gpu_memory_free(const struct device *device);

bool memory_fits(const struct device *device, double host_bytes, double device_bytes);

/* Exits with a usage error, which names `what` and the bytes needed and free, unless both amounts
 * fit. An emulated device's bytes come out of the host's memory; on the host there are none. */
void memory_require(const struct device *device, double host_bytes, double device_bytes,
                    const char *what);

#endif
