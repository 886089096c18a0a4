/* The node and the device of a rank, and whether two ranks share them. */
#ifndef COMMON_MPI_PLACEMENT_H
#define COMMON_MPI_PLACEMENT_H

#include <limits.h>

#include "common/base/text.h"
#include "common/device/device.h"

struct placement {
    char host[HOST_NAME_MAX + 1];
    struct device device;
    char uuid[UUID_TEXT_SIZE]; /* empty where the GPU has no known identity */
    /* For a GPU with no UUID: the variable that lists the rank's GPUs, if one does, and this GPU's
     * entry in it, or else its number. */
    struct short_text variable, entry;
    int devices_in_node; /* those hidden from the rank included, where the driver tells */
};

struct placement placement_of(const struct device *device);

bool same_node(const struct placement *a, const struct placement *b);

/* Whether the two are known to be on one device. */
bool same_device(const struct placement *a, const struct placement *b);

/* Whether they are known neither to be on one device nor to be on two. */
bool may_share_device(const struct placement *a, const struct placement *b);

/* What the map of ranks adds to the device's name. It may be empty. */
struct short_text placement_identity(const struct placement *placement);

#endif
