#include "common/device/device.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/base/allocate.h"
#include "common/base/message.h"
#include "common/base/text.h"
#include "common/device/cpu.h"
#include "common/device/image_files.h"
#include "common/device/spirv.h"

static bool offload_is_disabled(void) {
    const char *policy = getenv("OMP_TARGET_OFFLOAD");
    return policy && strcasecmp(policy, "disabled") == 0;
}

static int device_count(void) {
    return offload_is_disabled() ? 0 : omp_get_num_devices();
}

static enum device_kind probe(int number) {
    struct proof storage, *proof = &storage;
    proof_begin(proof, number);
#pragma omp target device(number) map(proof[ : 1])
    RECORD_PROOF(proof);
    proof_end(proof, number);
    return proof_kind(proof);
}

/* OpenMP's numbers need not be CUDA's, so the driver is asked who owns a block of the device. */
static void identify_gpu(struct device *device) {
    void *block = omp_target_alloc(1, device->number);
    int ordinal = 0;
    if (!block || !cuda_owner(block, &ordinal, &device->context) ||
        !cuda_describe(ordinal, &device->gpu)) {
        device->context = NULL;
    }
    omp_target_free(block, device->number);
}

struct device device_host(void) {
    struct device host = {
        .number = omp_get_initial_device(), .is_host = true, .kind = KIND_HOST, .label = "host"};
    snprintf(host.name, sizeof host.name, "%s", cpu_name());
    return host;
}

struct device device_open(int number) {
    struct device device = {.number = number, .kind = probe(number)};
    snprintf(device.label, sizeof device.label, "%d", number);
    if (device.kind == KIND_EMULATED) {
        image_files_remove();
        snprintf(device.name, sizeof device.name, "emulated on %s", cpu_name());
    } else if (device.kind == KIND_HOST) {
        snprintf(device.name, sizeof device.name, "falls back to %s", cpu_name());
    } else {
        identify_gpu(&device);
        snprintf(device.name, sizeof device.name, "%s",
                 device.context ? device.gpu.name : "unidentified device");
#if KERNELS_ARE_SPIRV
        spirv_device_name(number, device.name, sizeof device.name);
#endif
    }
    return device;
}

void device_check_request(const char *request) {
    uint64_t number = 0;
    if (strcmp(request, "host") != 0 && strcmp(request, "all") != 0 &&
        strcmp(request, "auto") != 0 && !read_whole(request, 0, INT_MAX, &number)) {
        fail(EXIT_USAGE, "--device was given '%s', but takes a device number, host, all or auto.",
             request);
    }
}

static _Noreturn void refuse_missing(int number) {
    if (offload_is_disabled()) {
        fail(EXIT_NO_DEVICE,
             "device %d was requested, but OMP_TARGET_OFFLOAD=DISABLED turns every device off. "
             "Unset it, or use --device host.",
             number);
    }
    const int count = device_count();
    char seen[1024] = "";
    for (int i = 0; i < count; i++) {
        const struct device device = device_open(i);
        append(seen, sizeof seen, "%s%d: %s%s", i == 0 ? " (" : ", ", i, device.name,
               i == count - 1 ? ")" : "");
    }
    fail(EXIT_NO_DEVICE,
         "device %d was requested, but OpenMP sees %d device%s%s. Run doctor for details.", number,
         count, count == 1 ? "" : "s", seen);
}

/* Opens a device that nobody named. One that runs no kernel of this build is left out. */
static bool open_if_usable(int number, struct device *device) {
    *device = device_open(number);
    if (device->kind == KIND_HOST) {
        say("device %d is left out: this build's kernels fall back to the host there. "
            "Run doctor for details.",
            number);
    }
    return device->kind != KIND_HOST;
}

static struct device open_default(void) {
    const int number = omp_get_default_device(), count = device_count();
    struct device device;
    if (number >= 0 && number < count && open_if_usable(number, &device)) {
        say("using device %d, the default: %s.", number, device.name);
        return device;
    }
    if (count == 0) {
        say("OpenMP sees no device, so this runs on the host. Run doctor for details.");
    } else {
        say("the default device, %d, is not usable (OpenMP sees %d), so this runs on the host.",
            number, count);
    }
    return device_host();
}

struct devices devices_select(const char *request) {
    device_check_request(request);
    const int count = device_count();
    struct devices chosen = {.items = allocate((size_t)count + 1, sizeof *chosen.items)};
    if (strcmp(request, "all") == 0) {
        for (int number = 0; number < count; number++) {
            chosen.count += open_if_usable(number, &chosen.items[chosen.count]);
        }
        chosen.items[chosen.count++] = device_host();
    } else if (strcmp(request, "host") == 0) {
        chosen.items[chosen.count++] = device_host();
    } else if (strcmp(request, "auto") == 0) {
        chosen.items[chosen.count++] = open_default();
    } else {
        const int number = (int)parse_count("--device", request, 0, INT_MAX);
        if (number >= count) {
            refuse_missing(number);
        }
        chosen.items[chosen.count++] = device_open(number);
    }
    return chosen;
}

struct device device_named(const char *label) {
    const struct devices devices = devices_select(label);
    const struct device device = devices.items[0];
    free(devices.items);
    return device;
}

struct device device_unopened(const char *label) {
    struct device device = {.is_host = strcmp(label, "host") == 0};
    append(device.label, sizeof device.label, "%s", label);
    return device;
}
