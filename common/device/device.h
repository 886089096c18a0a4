/* Choosing OpenMP devices, and finding out what they really are. */
#ifndef COMMON_DEVICE_H
#define COMMON_DEVICE_H

#include <stdbool.h>

#include "common/device/proof.h"
#include "common/vendor/cuda.h"

struct device {
    int number; /* for a `device()` clause; the host's is omp_get_initial_device() */
    bool is_host;
    enum device_kind kind; /* from a probe kernel: KIND_HOST too for a device that falls back */
    char label[16];        /* "0" or "host" */
    char name[128];
    struct gpu gpu;       /* zeroes unless this is an NVIDIA GPU */
    cuda_context context; /* the one that OpenMP uses there, or NULL */
};

struct devices {
    struct device *items; /* release with free */
    int count;
};

static inline bool is_cpu(const struct device *device) {
    return device->kind == KIND_HOST || device->kind == KIND_EMULATED;
}

/* Runs a probe kernel on the device, and so initialises it. No other device is touched. */
struct device device_open(int number);
struct device device_host(void);

/* The device of a number or of "host": opened, or as a label alone for another process to open. */
struct device device_named(const char *label);
struct device device_unopened(const char *label);

/* Exits with a usage error unless `request` is a number, "host", "all" or "auto". */
void device_check_request(const char *request);

/* Opens what `--device` asked for. "all" puts the host last, and leaves out devices that fall back.
 * A number that OpenMP does not have ends the program with EXIT_NO_DEVICE. */
struct devices devices_select(const char *request);

#endif
