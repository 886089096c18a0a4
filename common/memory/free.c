#include "common/memory/free.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "common/base/message.h"
#include "common/base/text.h"

/* The number after `key` at the start of a line of folder/name, or `otherwise`. */
static double read_number(const char *folder, const char *name, const char *key, double otherwise) {
    char path[2 * PATH_MAX], line[256];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "r");
    if (!file) {
        return otherwise;
    }
    double value = otherwise;
    while (fgets(line, sizeof line, file)) {
        if (strncmp(line, key, strlen(key)) == 0) {
            char *end = NULL;
            const double number = strtod(line + strlen(key), &end);
            value = end == line + strlen(key) ? otherwise : number;
            break;
        }
    }
    fclose(file);
    return value;
}

struct cgroup_layout {
    const char *mount, *limit, *usage, *active_cache, *inactive_cache;
};

/* A limit on any ancestor counts too: Slurm sets the job's, and runs tasks further down. The page
 * cache counts as usage, but the kernel gives it back. */
static double free_along_path(const char *root, const struct cgroup_layout *layout, char *group) {
    double least = INFINITY;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        char folder[PATH_MAX] = "";
        append(folder, sizeof folder, "%s%s%s", root, layout->mount, group);
        const double cache = read_number(folder, "memory.stat", layout->active_cache, 0) +
                             read_number(folder, "memory.stat", layout->inactive_cache, 0);
        const double used = read_number(folder, layout->usage, "", 0) - cache;
        least = fmin(least, read_number(folder, layout->limit, "", INFINITY) - fmax(used, 0));
    }
    return least;
}

double cgroup_memory_free(const char *root) {
    static const struct cgroup_layout version_1 = {"/sys/fs/cgroup/memory", "memory.limit_in_bytes",
                                                   "memory.usage_in_bytes", "total_active_file ",
                                                   "total_inactive_file "};
    static const struct cgroup_layout version_2 = {"/sys/fs/cgroup", "memory.max", "memory.current",
                                                   "active_file ", "inactive_file "};
    char line[PATH_MAX];
    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *file = fopen(line, "r");
    if (!file) {
        return INFINITY;
    }
    double least = INFINITY;
    while (fgets(line, sizeof line, file)) { /* number:controllers:path */
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":");
        char *group = strsep(&rest, "\n");
        if (group && (!controllers[0] || strstr(controllers, "memory"))) {
            least =
                fmin(least, free_along_path(root, controllers[0] ? &version_1 : &version_2, group));
        }
    }
    fclose(file);
    return least;
}

double host_memory_total(void) {
    return 1024 * read_number("/proc", "meminfo", "MemTotal:", 0);
}

double host_memory_free(void) {
    double least = fmin(1024 * read_number("/proc", "meminfo", "MemAvailable:", INFINITY),
                        cgroup_memory_free(""));
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
        const double used = 1024 * read_number("/proc/self", "status", "VmSize:", 0);
        least = fmin(least, (double)limit.rlim_cur - used);
    }
    return fmax(least, 0);
}

double gpu_memory_free(const struct device *device) {
    if (!device->context) {
        return INFINITY;
    }
    size_t free_bytes = 0, total_bytes = 0;
    cuda_enter(device->context);
    cuda_require(cuda_driver()->MemGetInfo(&free_bytes, &total_bytes), "reading free memory");
    cuda_leave();
    return (double)free_bytes;
}

static double from_host(const struct device *device, double host_bytes, double device_bytes) {
    return host_bytes + (device->kind == KIND_EMULATED ? device_bytes : 0);
}

bool memory_fits(const struct device *device, double host_bytes, double device_bytes) {
    return device_bytes <= gpu_memory_free(device) &&
           from_host(device, host_bytes, device_bytes) <= host_memory_free();
}

void memory_require(const struct device *device, double host_bytes, double device_bytes,
                    const char *what) {
    const double on_gpu = gpu_memory_free(device);
    if (device_bytes > on_gpu) {
        fail(EXIT_USAGE,
             "%s needs %s on device %s (%s), but %s are free. Choose a smaller size." NO_ROOM_TAG,
             what, format_bytes(device_bytes).text, device->label, device->name,
             format_bytes(on_gpu).text);
    }
    const double needed = from_host(device, host_bytes, device_bytes);
    const double on_host = host_memory_free();
    if (needed > on_host) {
        fail(EXIT_USAGE,
             "%s needs %s of host memory, but %s are free. Choose a smaller size." NO_ROOM_TAG,
             what, format_bytes(needed).text, format_bytes(on_host).text);
    }
}
