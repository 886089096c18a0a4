/* What kernels keep for each device between calls, as a library's handle does. Threads may call
 * these at once, for different devices. */
#ifndef COMMON_RESOURCES_H
#define COMMON_RESOURCES_H

#include <stddef.h>

#include "common/device/device.h"

const struct device *device_numbered(int device);

/* Device memory of at least `bytes`. It grows as needed, and stays until the program ends. */
void *device_workspace(int device, size_t bytes);

/* Another such block, which starts as zeroes whenever it has grown. */
void *device_counters(int device, size_t bytes);

#endif
