#include "common/memory/held.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/memory/free.h"

/* Files are left out, so that code which is paged in does not count. */
double usage_resident_bytes(void) {
    static const char key[] = "Anonymous:";
    FILE *file = fopen("/proc/self/smaps_rollup", "re");
    if (!file) {
        file = fopen("/proc/self/smaps", "re");
    }
    double kib = 0;
    for (char line[512]; file && fgets(line, sizeof line, file);) {
        kib += strncmp(line, key, strlen(key)) == 0 ? strtod(line + strlen(key), NULL) : 0;
    }
    if (file) {
        fclose(file);
    }
    return 1024 * kib;
}

struct usage usage_on(const struct device *device) {
    if (is_cpu(device)) {
        return (struct usage){USAGE_RESIDENT, usage_resident_bytes()};
    }
    if (!device->context) {
        return (struct usage){USAGE_UNKNOWN, 0};
    }
    for (int i = 0; i < nvml_gpu_count(); i++) {
        struct nvml_gpu gpu;
        if (nvml_read(i, &gpu) && gpu.lists_this_process &&
            strcmp(gpu.uuid, device->gpu.uuid) == 0) {
            return (struct usage){USAGE_OF_PROCESS, (double)gpu.process_bytes};
        }
    }
    return (struct usage){USAGE_OF_CARD,
                          (double)device->gpu.memory_bytes - gpu_memory_free(device)};
}

const char *usage_caveat(enum usage_basis basis) {
    static const char *const caveats[] = {
        [USAGE_UNKNOWN] = "only an NVIDIA driver can be asked how much memory is in use",
        [USAGE_OF_PROCESS] = "",
        [USAGE_OF_CARD] = "only the card's total is known, so other processes count too",
        [USAGE_RESIDENT] = "resident host memory, since this device is the CPU",
    };
    return caveats[basis];
}

struct estimate usage_reading(double bytes, enum usage_basis basis, struct result *row) {
    if (basis == USAGE_UNKNOWN) {
        result_set(row, SKIPPED, "%s", usage_caveat(basis));
    } else {
        append_item(row->note, sizeof row->note, "; ", usage_caveat(basis));
    }
    double mib = bytes / MIB;
    return estimate_of(&mib, 1);
}

void usage_read_node(struct node_usage *node) {
    const int count = nvml_gpu_count();
    node->count = count < MOST_GPUS ? count : MOST_GPUS;
    for (int i = 0; i < node->count; i++) {
        if (!nvml_read(i, &node->gpus[i])) {
            node->gpus[i] = (struct nvml_gpu){0};
        }
    }
}
