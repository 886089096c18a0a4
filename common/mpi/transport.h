/* What the MPI library says of itself. Call these after MPI_Init. */
#ifndef COMMON_MPI_TRANSPORT_H
#define COMMON_MPI_TRANSPORT_H

#include "common/base/text.h"
#include "common/device/device.h"

/* Open MPI's chosen messaging layer and its transports, such as "ob1/smcuda" or "ucx". Of any
 * other MPI, its name. */
struct short_text transport_name(void);

/* NULL where this rank's MPI takes addresses on `device`, else how to get one that does. */
const char *gpu_awareness_problem(const struct device *device);

#endif
