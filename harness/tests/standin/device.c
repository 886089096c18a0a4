// Initialisation, and the devices that CUDA_VISIBLE_DEVICES leaves visible.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver.h"
#include "node.h"

static int visible[MAX_GPUS];
static int visible_count;
static bool initialised;

// The GPU that an index or a unique start of a UUID names, or -1.
static int named_gpu(const char *name) {
    char *end = NULL;
    const long index = strtol(name, &end, 10);
    if (end != name) {
        return index >= 0 && index < node_gpu_count() ? (int)index : -1;
    }
    int found = -1;
    int matches = 0;
    for (int gpu = 0; gpu < node_gpu_count(); gpu++) {
        if (*name && strncmp(node_gpu(gpu)->uuid, name, strlen(name)) == 0) {
            found = gpu;
            matches++;
        }
    }
    return matches == 1 ? found : -1;
}

// As in the real driver, the list ends at the first entry that names no GPU.
static void select_visible(const char *selection) {
    char list[MAX_GPUS * 48];
    snprintf(list, sizeof list, "%s", selection);
    for (char *rest = list; rest && visible_count < MAX_GPUS;) {
        const int gpu = named_gpu(strsep(&rest, ","));
        if (gpu < 0) {
            return;
        }
        visible[visible_count++] = gpu;
    }
}

static int initialisation_fault(void) {
    if (node_setting_is("STANDIN_INIT", "abort")) {
        fputs("stand-in driver: aborting in cuInit\n", stderr);
        abort();
    }
    while (node_setting_is("STANDIN_INIT", "hang")) {
        pause();
    }
    return (int)node_number("STANDIN_INIT", SUCCESS);
}

static void inject(void) {
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *library = path ? dlopen(path, RTLD_NOW) : NULL;
    int (*start)(void) = library ? (int (*)(void))dlsym(library, "InitializeInjection") : NULL;
    if (start) {
        start();
    }
}

int cuInit(unsigned flags) {
    const int fault = flags ? INVALID_VALUE : initialisation_fault();
    if (fault || initialised) {
        return fault;
    }
    inject();
    const char *selection = getenv("CUDA_VISIBLE_DEVICES");
    if (selection) {
        select_visible(selection);
    }
    for (; !selection && visible_count < node_gpu_count(); visible_count++) {
        visible[visible_count] = visible_count;
    }
    initialised = visible_count > 0;
    return initialised ? SUCCESS : NO_DEVICE;
}

int driver_check(int device) {
    if (!initialised) {
        return NOT_INITIALIZED;
    }
    return device >= 0 && device < visible_count ? SUCCESS : INVALID_DEVICE;
}

int driver_gpu(int device) {
    return visible[device];
}

// The GPU behind an ordinal. For a bad one it is any GPU, and driver_check() gives the error.
static const struct gpu *described(int device) {
    return node_gpu(driver_check(device) ? 0 : visible[device]);
}

int cuDriverGetVersion(int *version) {
    *version = 13000;
    return SUCCESS;
}

int cuDeviceGetCount(int *count) {
    *count = visible_count;
    const struct shown call = {.domain = DRIVER_API, .id = DEVICE_COUNT};
    driver_show(call);
    return driver_returning(call, driver_check(0));
}

int cuDeviceGet(int *device, int ordinal) {
    *device = ordinal;
    return driver_check(ordinal);
}

int cuDeviceGetName(char *name, int size, int device) {
    snprintf(name, (size_t)size, "%s", described(device)->name);
    return driver_check(device);
}

int cuDeviceGetPCIBusId(char *address, int size, int device) {
    snprintf(address, (size_t)size, "%s", described(device)->pci);
    return driver_check(device);
}

int cuDeviceTotalMem_v2(size_t *bytes, int device) {
    *bytes = (size_t)described(device)->memory_bytes;
    return driver_check(device);
}

int cuDeviceGetUuid(unsigned char bytes[16], int device) {
    const char *digits = described(device)->uuid + strlen("GPU-");
    for (int i = 0; i < 16; i++, digits += 2) {
        digits += *digits == '-';
        const char pair[] = {digits[0], digits[1], '\0'};
        bytes[i] = (unsigned char)strtol(pair, NULL, 16);
    }
    return driver_check(device);
}
ALIAS(cuDeviceGetUuid_v2, cuDeviceGetUuid);

// The index is the CUdevice_attribute. The figures are an H100's, and the rest are 0.
int cuDeviceGetAttribute(int *value, int attribute, int device) {
    const struct gpu *gpu = described(device);
    const int values[] = {
        [1] = 1024,                                             // threads in a block
        [2] = 1024,                                             // block width
        [5] = 2147483647,                                       // grid width
        [8] = 49152,                                            // shared memory in a block
        [10] = 32,                                              // warp size
        [12] = 65536,                                           // registers in a block
        [13] = 1980000,                                         // clock, kHz
        [16] = 132,                                             // SMs
        [19] = 1,                                               // can map host memory
        [31] = 1,                                               // concurrent kernels
        [33] = (int)strtol(gpu->pci + sizeof "0000", NULL, 16), // PCI bus
        [36] = 2619000,                                         // memory clock, kHz
        [37] = 5120,                                            // memory bus, bits
        [38] = 50 * MIB,                                        // L2 cache
        [39] = 2048,                                            // threads in an SM
        [40] = 3,                                               // copy engines
        [41] = 1,                                               // unified addressing
        [75] = gpu->sm / 10,                                    // compute capability, major
        [76] = gpu->sm % 10,                                    // and minor
        [82] = 65536,                                           // registers in an SM
        [83] = 1,                                               // managed memory
        [88] = (int)node_number("STANDIN_PAGEABLE", 0),         // reaches pageable memory
    };
    *value = (size_t)attribute < sizeof values / sizeof *values ? values[attribute] : 0;
    return driver_check(device);
}

int cuDeviceCanAccessPeer(int *can, int device, int peer) {
    *can = device != peer;
    return driver_check(device);
}

int cuGetErrorString(int error, const char **text) {
    static _Thread_local char buffer[48];
    snprintf(buffer, sizeof buffer, "stand-in driver error %d", error);
    *text = buffer;
    return SUCCESS;
}
ALIAS(cuGetErrorName, cuGetErrorString);
