#include "tools/trace/tune/settings.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/trace/record/hash.h"
#include "tools/trace/record/loaded_files.h"

enum { SLOTS = 1 << 15 };

static struct settings settings;
static char *shapes; /* a line for each region: its offset, teams, threads and file's name */

/* Each kernel is looked for once. A slot is claimed by its address, and is ready a moment later. */
static struct slot {
    const void *_Atomic kernel;
    struct shape shape;
    atomic_bool is_ready;
} slots[SLOTS];

static void read_settings(void) {
    const char *delay = getenv("OFFBENCH_TUNE_DELAY_NS"), *lines = getenv("OFFBENCH_TUNE_SHAPES");
    settings = (struct settings){
        .polls = getenv("OFFBENCH_TUNE_POLL") != NULL,
        .binds = getenv("OFFBENCH_TUNE_BIND") != NULL,
        .pins = getenv("OFFBENCH_TUNE_PIN") != NULL,
        .delay_ns = delay ? strtoll(delay, NULL, 10) : 0,
        .skips_kernels = getenv("OFFBENCH_TUNE_SKIP") != NULL,
    };
    shapes = lines ? strdup(lines) : NULL;
}

/* Also at load, since the program may clear its environment. */
__attribute__((constructor)) static void read_once(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
}

const struct settings *settings_given(void) {
    read_once();
    return &settings;
}

static struct shape listed_shape(const void *kernel) {
    struct file file = {0};
    char path[PATH_BYTES];
    if (!file_holding(kernel, &file) ||
        !realpath(file.path[0] ? file.path : "/proc/self/exe", path)) {
        return (struct shape){0};
    }
    const char *name = strrchr(path, '/') + 1;
    for (char *at = shapes, *end; (end = strchr(at, '\n')); at = end + 1) {
        const uintptr_t offset = strtoull(at, &at, 10);
        const int teams = (int)strtol(at, &at, 10), threads = (int)strtol(at, &at, 10);
        if (offset == (uintptr_t)kernel - file.bias && end - (at + 1) == (long)strlen(name) &&
            memcmp(at + 1, name, strlen(name)) == 0) {
            return (struct shape){teams, threads};
        }
    }
    return (struct shape){0};
}

struct shape settings_shape(const void *kernel) {
    read_once();
    const uint64_t first = hash_step(0, (uintptr_t)kernel);
    for (uint64_t at = first; shapes && at - first < SLOTS; at++) {
        struct slot *slot = &slots[at % SLOTS];
        const void *holder = slot->kernel;
        if (!holder && atomic_compare_exchange_strong(&slot->kernel, &holder, kernel)) {
            slot->shape = listed_shape(kernel);
            slot->is_ready = true;
            return slot->shape;
        }
        if (holder == kernel) {
            return slot->is_ready ? slot->shape : listed_shape(kernel);
        }
    }
    return (struct shape){0};
}
