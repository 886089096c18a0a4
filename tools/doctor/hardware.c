#include "tools/doctor/hardware.h"

#include <errno.h>
#include <glob.h>
#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/integers.h"
#include "tools/doctor/strings.h"

struct bus {
    int nvidia_gpus, other_gpus;
    const char *listing;
};

static const char *rooted(const char *path) {
    const char *root = getenv("OFFBENCH_DOCTOR_ROOT");
    return root ? phrase("%s%s", root, path) : path;
}

static glob_t matches(const char *pattern) {
    glob_t found = {0};
    glob(rooted(pattern), 0, NULL, &found);
    return found;
}

static int match_count(const char *pattern) {
    glob_t found = matches(pattern);
    const int count = (int)found.gl_pathc;
    globfree(&found);
    return count;
}

/* " (nouveau)", or "" where the bus names none. */
static const char *bound_driver(const char *device) {
    char target[256];
    const ssize_t size = readlink(phrase("%s/driver", device), target, sizeof target);
    return size > 0 ? phrase(" (%s)", file_name(phrase("%.*s", (int)size, target))) : "";
}

static void add_if_gpu(struct bus *bus, const char *device) {
    static const char *const vendors[][2] = {
        {"0x10de", "NVIDIA"}, {"0x1002", "AMD"}, {"0x8086", "Intel"}};
    const char *class = first_line(phrase("%s/class", device));
    const bool is_display = starts_with(class, "0x03"), is_accelerator = starts_with(class, "0x12");
    for (size_t i = 0; i < COUNT_OF(vendors) && (is_display || is_accelerator); i++) {
        if (strcmp(first_line(phrase("%s/vendor", device)), vendors[i][0]) == 0) {
            *(i == 0 ? &bus->nvidia_gpus : &bus->other_gpus) += 1;
            bus->listing =
                joined(bus->listing, ", ",
                       phrase("%s %s%s", vendors[i][1], file_name(device), bound_driver(device)));
        }
    }
}

static struct bus scan_bus(void) {
    struct bus bus = {.listing = ""};
    glob_t devices = matches("/sys/bus/pci/devices/*");
    for (size_t i = 0; i < devices.gl_pathc; i++) {
        add_if_gpu(&bus, devices.gl_pathv[i]);
    }
    globfree(&devices);
    return bus;
}

/* "NVRM version: NVIDIA UNIX x86_64 Kernel Module  580.65.06  ...", or NULL with no driver. */
static const char *kernel_driver(void) {
    const char *line = first_line(rooted("/proc/driver/nvidia/version"));
    const char *number = strstr(line, "  ");
    if (number) {
        number += strspn(number, " ");
        return phrase("version %.*s", (int)strcspn(number, " "), number);
    }
    return line[0] || match_count("/sys/module/nvidia") ? "loaded" : NULL;
}

/* The reason why this process may not open `path` for reading and writing, or 0. */
static int refusal(const char *path) {
    return access(path, R_OK | W_OK) == 0 ? 0 : errno;
}

/* A file that stands in the way, or NULL. One GPU is enough: a job is often fenced off from the
 * others. nvidia-uvm may be absent, because the driver library makes it on first use. */
static const char *obstacle(void) {
    const char *control = rooted("/dev/nvidiactl"), *memory = rooted("/dev/nvidia-uvm");
    if (refusal(control)) {
        return control;
    }
    if (refusal(memory) && refusal(memory) != ENOENT) {
        return memory;
    }
    glob_t gpus = matches("/dev/nvidia[0-9]*");
    const char *first = gpus.gl_pathc ? phrase("%s", gpus.gl_pathv[0]) : rooted("/dev/nvidia0");
    for (size_t i = 0; i < gpus.gl_pathc; i++) {
        first = refusal(gpus.gl_pathv[i]) ? first : NULL;
    }
    globfree(&gpus);
    return first;
}

static void blame_file(struct report *report, const char *path) {
    const int reason = refusal(path);
    struct stat file;
    if (stat(path, &file) != 0) {
        BLAME(report, FILE_ABSENT, path);
        return;
    }
    const struct group *group = getgrgid(file.st_gid);
    const char *owners = group ? phrase("%s", group->gr_name) : phrase("%u", file.st_gid);
    const struct passwd *user = getpwuid(getuid());
    const mode_t group_access = S_IRGRP | S_IWGRP;
    if (reason == EPERM) {
        BLAME(report, FILE_FENCED, path, owners);
    } else if (file.st_gid != 0 && (file.st_mode & group_access) == group_access) {
        BLAME(report, FILE_OF_GROUP, path, shell_word(owners),
              user ? shell_word(user->pw_name) : "$USER");
    } else {
        BLAME(report, FILE_CLOSED, shell_word(path), owners);
    }
}

static void check_files(struct report *report, bool expected, bool cuda_works) {
    const char *path = obstacle();
    if (!path) {
        report_check(report, "device files", OK, "this user may open them");
        return;
    }
    const char *detail = phrase("%s: %s", path, strerror(refusal(path)));
    report_check(report, "device files", cuda_works ? NOTE : SKIP, detail);
    if (expected && !cuda_works) {
        blame_file(report, path);
    }
}

int check_hardware(struct report *report, int cuda_gpus, bool any_vendor) {
    const struct bus bus = scan_bus();
    const int in_kernel =
        (int)larger(match_count("/proc/driver/nvidia/gpus/*"), match_count("/dev/nvidia[0-9]*"));
    const int gpus = (int)larger(bus.nvidia_gpus, larger(in_kernel, cuda_gpus));
    const char *none = gpus ? "no GPU shows here, as in some guests and containers" : "no GPU";
    report_check(report, "PCI bus", bus.nvidia_gpus ? OK : NOTE,
                 bus.listing[0] ? bus.listing : none);
    if (!gpus && !(any_vendor && bus.other_gpus)) {
        BLAME(report, NO_GPU, NULL);
    }

    const char *driver = kernel_driver();
    const bool unloaded = !driver && bus.nvidia_gpus && !cuda_gpus;
    if (driver) {
        report_check(report, "kernel driver", OK, driver);
    } else {
        report_check(report, "kernel driver", gpus ? NOTE : SKIP, "not in /proc/driver/nvidia");
    }
    if (unloaded) {
        BLAME(report, NO_DRIVER, NULL);
    }
    check_files(report, gpus && !unloaded, cuda_gpus > 0);
    return gpus;
}
