// The stand-in libnvidia-ml. Like the real one, it ignores CUDA_VISIBLE_DEVICES.
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "node.h"

enum { SUCCESS = 0, INVALID_ARGUMENT = 2, NOT_FOUND = 6, INSUFFICIENT_SIZE = 7 };
enum { MIG_SLOTS = 7 };

struct memory {
    unsigned long long total, free, used;
};

struct process {
    unsigned pid;
    unsigned long long bytes;
    unsigned gpu_instance, compute_instance;
};

struct pci {
    char legacy_address[16];
    unsigned domain, bus, device, device_id, subsystem_id;
    char address[32];
};

// A device's handle is its description.
typedef const struct gpu *handle;

// The GPUs whose UUID starts with MIG- are the instances of one card, which comes last.
static const struct gpu cut_card = {.name = "Stand-in card",
                                    .uuid = "GPU-cccccccc-0000-4000-8000-000000000000"};

static unsigned whole_count(void) {
    int count = 0;
    while (count < node_gpu_count() && strncmp(node_gpu(count)->uuid, "MIG-", 4) != 0) {
        count++;
    }
    return (unsigned)count;
}

static int index_of(handle device) {
    return device == &cut_card ? (int)whole_count() : (int)(device - node_gpu(0));
}

static int copy_text(char *to, unsigned size, const char *from) {
    return (unsigned)snprintf(to, size, "%s", from) < size ? SUCCESS : INSUFFICIENT_SIZE;
}

int nvmlInit_v2(void) {
    return SUCCESS;
}

int nvmlShutdown(void) {
    return SUCCESS;
}

const char *nvmlErrorString(int error) {
    return error ? "stand-in NVML error" : "Success";
}

int nvmlSystemGetDriverVersion(char *version, unsigned size) {
    return copy_text(version, size, "580.0.0");
}

int nvmlDeviceGetCount_v2(unsigned *count) {
    *count = whole_count() + (whole_count() < (unsigned)node_gpu_count());
    return SUCCESS;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, handle *device) {
    unsigned count = 0;
    nvmlDeviceGetCount_v2(&count);
    if (index >= count) {
        return INVALID_ARGUMENT;
    }
    *device = index < whole_count() ? node_gpu((int)index) : &cut_card;
    return SUCCESS;
}

int nvmlDeviceGetMigMode(handle device, unsigned *current, unsigned *pending) {
    *current = *pending = device == &cut_card;
    return SUCCESS;
}

int nvmlDeviceGetMaxMigDeviceCount(handle device, unsigned *count) {
    *count = device == &cut_card ? MIG_SLOTS : 0;
    return SUCCESS;
}

// Every other slot is empty.
int nvmlDeviceGetMigDeviceHandleByIndex(handle device, unsigned slot, handle *instance) {
    const int gpu = (int)(whole_count() + slot / 2);
    if (device != &cut_card || slot % 2 || gpu >= node_gpu_count()) {
        return NOT_FOUND;
    }
    *instance = node_gpu(gpu);
    return SUCCESS;
}

int nvmlDeviceGetHandleByUUID(const char *name, handle *device) {
    for (int gpu = 0; gpu < node_gpu_count(); gpu++) {
        *device = node_gpu(gpu);
        if (strcmp((*device)->uuid, name) == 0 || strcasecmp((*device)->pci, name) == 0) {
            return SUCCESS;
        }
    }
    return NOT_FOUND;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *address, handle *device) {
    return nvmlDeviceGetHandleByUUID(address, device);
}

int nvmlDeviceGetIndex(handle device, unsigned *index) {
    *index = (unsigned)index_of(device);
    return SUCCESS;
}

int nvmlDeviceGetName(handle device, char *name, unsigned size) {
    return copy_text(name, size, device->name);
}

int nvmlDeviceGetUUID(handle device, char *uuid, unsigned size) {
    return copy_text(uuid, size, device->uuid);
}

int nvmlDeviceGetPciInfo_v3(handle device, struct pci *pci) {
    *pci = (struct pci){0};
    snprintf(pci->address, sizeof pci->address, "0000%s", device->pci);
    return copy_text(pci->legacy_address, sizeof pci->legacy_address, device->pci);
}

int nvmlDeviceGetCudaComputeCapability(handle device, int *major, int *minor) {
    *major = device->sm / 10;
    *minor = device->sm % 10;
    return SUCCESS;
}

int nvmlDeviceGetMemoryInfo(handle device, struct memory *memory) {
    memory->total = (unsigned long long)device->memory_bytes;
    memory->free = (unsigned long long)node_free_bytes(index_of(device));
    memory->used = memory->total - memory->free;
    return SUCCESS;
}

int nvmlDeviceGetClockInfo(handle device, int which, unsigned *mhz) {
    enum { SM_CLOCK = 1, MEMORY_CLOCK = 2 };
    *mhz = which == SM_CLOCK ? 1980 - (unsigned)index_of(device) : 2619;
    return which == SM_CLOCK || which == MEMORY_CLOCK ? SUCCESS : INVALID_ARGUMENT;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(handle device, unsigned long long *reasons) {
    *reasons = (unsigned long long)node_number("STANDIN_THROTTLING", 0);
    return device ? SUCCESS : INVALID_ARGUMENT;
}

// STANDIN_PROCESSES picks what containers do: list nobody, or the IDs of another PID namespace,
// or processes without their figures.
int nvmlDeviceGetComputeRunningProcesses_v3(handle device, unsigned *count,
                                            struct process *processes) {
    struct holding holdings[MAX_HOLDERS];
    const unsigned room = *count;
    const bool hidden = node_setting_is("STANDIN_PROCESSES", "none");
    const bool no_figures = node_setting_is("STANDIN_PROCESSES", "no-figures");
    const int shift = node_setting_is("STANDIN_PROCESSES", "other-pids") ? 1 << 22 : 0;
    *count = hidden ? 0 : (unsigned)node_holdings(index_of(device), holdings);
    if (*count > room) {
        return INSUFFICIENT_SIZE;
    }
    for (unsigned i = 0; i < *count; i++) {
        processes[i] = (struct process){
            .pid = (unsigned)(holdings[i].pid + shift),
            .bytes = no_figures ? ULLONG_MAX : (unsigned long long)holdings[i].bytes,
            .gpu_instance = UINT_MAX,
            .compute_instance = UINT_MAX,
        };
    }
    return SUCCESS;
}
