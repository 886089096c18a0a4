#include "common/base/visible_gpus.h"

#include <stdlib.h>
#include <string.h>

const char *const gpu_list_variables[] = {AMD_LIST, INTEL_LIST, NVIDIA_LIST, NULL};

const char *visible_setting(const char *variable) {
    const char *value = getenv(variable);
    const bool shows_all =
        value && strcmp(variable, INTEL_LIST) == 0 && (!value[0] || strcmp(value, "default") == 0);
    return shows_all ? NULL : value;
}

/* A job with no GPU gets NoDevFiles from older Slurms, and -1 from Flux. */
static bool names_a_gpu(const char *entry) {
    return entry[0] && entry[0] != '-' && strcmp(entry, "NoDevFiles") != 0;
}

struct list visible_gpus(const char *variable) {
    const char *value = visible_setting(variable);
    struct list gpus = list_split(value ? value : "", ',');
    size_t count = 0;
    for (; count < gpus.count; count++) {
        char *entry = gpus.items[count];
        const char *start = entry + strspn(entry, " ");
        memmove(entry, start, strlen(start) + 1);
        if (!names_a_gpu(entry)) { /* a runtime reads no further */
            break;
        }
    }
    gpus.count = count;
    return gpus;
}

size_t visible_count(const char *variable) {
    struct list gpus = visible_gpus(variable);
    const size_t count = gpus.count;
    list_free(&gpus);
    return count;
}
