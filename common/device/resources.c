#include "common/device/resources.h"

#include <omp.h>
#include <stdlib.h>

#include "common/base/allocate.h"
#include "common/base/message.h"
#include "common/device/copies.h"

struct block {
    void *address;
    size_t bytes;
};

struct resources {
    struct device device;
    struct block workspace, counters;
};

static struct resources *resources_of(int device) {
    static struct resources *all;
#pragma omp critical(device_resources)
    {
        if (!all) {
            all = allocate((size_t)omp_get_num_devices() + 1, sizeof *all);
        }
        if (!all[device].device.label[0]) {
            all[device].device =
                device == omp_get_initial_device() ? device_host() : device_open(device);
        }
    }
    return &all[device];
}

const struct device *device_numbered(int device) {
    return &resources_of(device)->device;
}

/* Whether it had to grow. */
static bool reserve(struct block *block, size_t bytes, int device) {
    if (bytes <= block->bytes) {
        return false;
    }
    omp_target_free(block->address, device);
    *block = (struct block){omp_target_alloc(bytes, device), bytes};
    if (!block->address) {
        fail(EXIT_FAILED, "device %d has no room for a workspace of %zu bytes.", device, bytes);
    }
    return true;
}

void *device_workspace(int device, size_t bytes) {
    struct block *block = &resources_of(device)->workspace;
    reserve(block, bytes, device);
    return block->address;
}

void *device_counters(int device, size_t bytes) {
    struct block *block = &resources_of(device)->counters;
    if (reserve(block, bytes, device)) {
        void *zeroes = allocate(bytes, 1);
        device_send(block->address, zeroes, bytes, device);
        free(zeroes);
    }
    return block->address;
}
