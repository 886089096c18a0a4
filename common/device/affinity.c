#include "common/device/affinity.h"

#include <ctype.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "common/base/text.h"

#define CPU_FOLDER "%s/sys/devices/system/cpu/cpu%d"
#define THREADS "/proc/self/task/"

enum { MOST_BOUND = 64, LINE_LENGTH = 4096 };

static struct {
    pid_t thread;
    cpu_set_t before;
} bound[MOST_BOUND]; /* the first is the thread that times */
static int bound_count;
static cpu_set_t chosen;
static _Thread_local bool is_timing_thread;

/* Empty where the file can't be read. */
PRINTF_LIKE(2, 3) static void read_line(char line[LINE_LENGTH], const char *format, ...) {
    char path[PATH_MAX];
    FORMAT_INTO(path, format);
    FILE *file = fopen(path, "re");
    if (!file || !fgets(line, LINE_LENGTH, file)) {
        line[0] = '\0';
    }
    if (file) {
        fclose(file);
    }
}

/* Whether the kernel's list of CPUs, such as "0-15,32-47", has this one. */
static bool lists_cpu(char *list, int cpu) {
    for (char *next = list; isdigit((unsigned char)*next); next += *next == ',') {
        const long first = strtol(next, &next, 10);
        const long last = *next == '-' ? strtol(next + 1, &next, 10) : first;
        if (first <= cpu && cpu <= last) {
            return true;
        }
    }
    return false;
}

/* A core's first thread is taken before any second one, so that two ranks get two cores. */
static bool leads_its_core(const char *root, int cpu) {
    char siblings[LINE_LENGTH];
    read_line(siblings, CPU_FOLDER "/topology/thread_siblings_list", root, cpu);
    return strtol(siblings, NULL, 10) == cpu;
}

/* A lock on the CPU's own folder needs no file of ours, and ends with the process. */
static int lock_cpu(const char *root, int cpu) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, CPU_FOLDER, root, cpu);
    const int folder = open(path, O_RDONLY | O_CLOEXEC);
    if (folder >= 0 && flock(folder, LOCK_EX | LOCK_NB) != 0) {
        close(folder);
        return -1;
    }
    return folder;
}

int affinity_claim(const char *root, const char *pci) {
    enum { NEAR = 2, LEADING = 1 };
    static int lock = -1;
    if (lock >= 0) {
        close(lock);
        lock = -1;
    }
    struct short_text address = format_short("%s", pci);
    for (char *letter = address.text; *letter; letter++) {
        *letter = (char)tolower((unsigned char)*letter);
    }
    char near[LINE_LENGTH];
    read_line(near, "%s/sys/bus/pci/devices/%s/local_cpulist", root, address.text);
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) {
        return NOT_BOUND;
    }
    for (int wanted = NEAR | LEADING; wanted >= 0; wanted--) {
        for (int cpu = CPU_SETSIZE; cpu-- > 0;) { /* the low ones serve most interrupts */
            if (CPU_ISSET(cpu, &allowed) && (!(wanted & NEAR) || lists_cpu(near, cpu)) &&
                (!(wanted & LEADING) || leads_its_core(root, cpu)) &&
                (lock = lock_cpu(root, cpu)) >= 0) {
                return cpu;
            }
        }
    }
    return NOT_BOUND;
}

static bool bind_thread(pid_t thread) {
    if (bound_count == MOST_BOUND ||
        sched_getaffinity(thread, sizeof chosen, &bound[bound_count].before) != 0 ||
        sched_setaffinity(thread, sizeof chosen, &chosen) != 0) {
        return false;
    }
    bound[bound_count++].thread = thread;
    return true;
}

/* NVIDIA's driver names its threads cuda-EvtHandlr, cuda0000..., and so on. */
static void bind_driver_threads(void) {
    char own[LINE_LENGTH], name[LINE_LENGTH];
    read_line(own, "/proc/self/comm");
    glob_t threads = {0};
    glob(THREADS "*", 0, NULL, &threads);
    for (size_t i = 0; i < threads.gl_pathc; i++) {
        read_line(name, "%s/comm", threads.gl_pathv[i]);
        if (strncmp(name, "cuda", strlen("cuda")) == 0 && strcmp(name, own) != 0) {
            bind_thread((pid_t)strtol(threads.gl_pathv[i] + strlen(THREADS), NULL, 10));
        }
    }
    globfree(&threads);
}

int affinity_bind(const char *pci) {
    static struct short_text claimed_for;
    static int cpu = NOT_BOUND;
    int (*count_cpus)(void) = dlsym(RTLD_DEFAULT, "omp_get_num_procs");
    if (count_cpus) {
        count_cpus(); /* LLVM's runtime counts them on first use: not while there is only one */
    }
    if (cpu == NOT_BOUND || strcmp(claimed_for.text, pci) != 0) {
        claimed_for = format_short("%s", pci);
        cpu = affinity_claim("", pci);
    }
    CPU_ZERO(&chosen);
    if (cpu != NOT_BOUND) {
        CPU_SET(cpu, &chosen);
        is_timing_thread = bind_thread(0);
    }
    if (!is_timing_thread) {
        return NOT_BOUND;
    }
    bind_driver_threads();
    return cpu;
}

void affinity_release(void) {
    for (int i = 0; i < bound_count; i++) {
        sched_setaffinity(bound[i].thread, sizeof bound[i].before, &bound[i].before);
    }
    bound_count = 0;
    is_timing_thread = false;
}

/* A thread inherits its maker's CPUs, so a `parallel` inside a timed launch would crowd onto one.
 * This stands before the C library's function, and yields to a sanitizer's. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the library's are reserved
__attribute__((weak, visibility("default"))) int pthread_create(pthread_t *thread,
                                                                const pthread_attr_t *attributes,
                                                                void *(*start)(void *),
                                                                void *argument) {
    static __typeof__(pthread_create) *_Atomic create;
    if (!create) {
        create = dlsym(RTLD_NEXT, "pthread_create");
    }
    if (is_timing_thread) {
        sched_setaffinity(0, sizeof bound->before, &bound->before);
    }
    const int error = create(thread, attributes, start, argument);
    if (is_timing_thread) {
        sched_setaffinity(0, sizeof chosen, &chosen);
    }
    return error;
}
