#include "tools/trace/record/sites.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/trace/record/hash.h"
#include "tools/trace/record/loaded_files.h"

enum { SLOTS = 4 * MOST_SITES };

/* Open addressing. A slot holds an entry's index plus one. It is free again once its stamp is old:
 * after a fork, and for a site's address, after any library is unloaded. */
static struct slot {
    uint32_t stamp, entry;
} site_slots[SLOTS], kernel_slots[SLOTS];

static uint32_t full_stamp; /* under which a site last found no room */

static bool is_taken(const struct slot *slot, uint32_t stamp) {
    return slot->entry && slot->stamp == stamp;
}

static struct slot *slot_of(const struct ledger *ledger, struct place place, uint32_t stamp) {
    const int64_t key[] = {(int64_t)place.address, place.device, place.construct};
    for (uint64_t at = hash_of(key, sizeof key);; at++) {
        struct slot *slot = &site_slots[at % SLOTS];
        if (!is_taken(slot, stamp)) {
            return slot;
        }
        const struct site *site = &ledger->sites[slot->entry - 1];
        if (site->address == key[0] && site->device == key[1] && site->construct == key[2]) {
            return slot;
        }
    }
}

/* The stamp of the sites' slots. A thread whose count is already old must not turn it back. */
static uint32_t stamp_after(const struct ledger *ledger, uint64_t unloaded) {
    static uint32_t stamp;
    static int64_t pid, known;
    if (pid != ledger->pid || known < (int64_t)unloaded) {
        pid = ledger->pid, known = (int64_t)unloaded;
        stamp++;
    }
    return stamp;
}

static int64_t module_named(struct ledger *ledger, const char *path) {
    for (int64_t i = 0; i < ledger->module_count; i++) {
        if (strcmp(ledger->modules[i].path, path) == 0) {
            return i;
        }
    }
    struct module *next = ledger->modules + ledger->module_count;
    if (ledger->module_count == MOST_MODULES || !ledger_reserve(next, sizeof *next)) {
        ledger->overflowed = true;
        return -1;
    }
    snprintf(next->path, sizeof next->path, "%s", path);
    return ledger->module_count++;
}

/* A library that is loaded again keeps its sites, at whatever address. */
static struct site *entry_for(struct ledger *ledger, const struct site *wanted) {
    struct site *site = ledger->sites + 1;
    for (; site < ledger->sites + ledger->site_count; site++) {
        if (site->offset == wanted->offset && site->module == wanted->module &&
            site->device == wanted->device && site->construct == wanted->construct) {
            site->address = wanted->address;
            return site;
        }
    }
    if (ledger->site_count == MOST_SITES || !ledger_reserve(site, sizeof *site)) {
        ledger->overflowed = true;
        return NULL;
    }
    *site = *wanted;
    ledger->site_count++;
    return site;
}

static struct site *added(struct place place, uint64_t unloaded) {
    struct file file = {0};
    char whole[PATH_BYTES];
    const bool is_loaded = file_holding(place.address, &file);
    const char *path = file.path[0] && realpath(file.path, whole) ? whole : file.path;
    struct site wanted = {place.construct, place.runtime, place.device, (int64_t)place.address};
    wanted.offset = wanted.address - (int64_t)file.bias;
    const char *source = place.source ? place.source : "";
    const size_t length = strlen(source); /* the line comes last, so a long one loses its start */
    snprintf(wanted.source, NAME_BYTES, "%s",
             source + (length < NAME_BYTES ? 0 : length - NAME_BYTES + 1));

    struct ledger *ledger = ledger_lock();
    wanted.module = is_loaded ? module_named(ledger, path[0] ? path : ledger->program) : -1;
    const uint32_t stamp = stamp_after(ledger, unloaded);
    struct slot *slot = slot_of(ledger, place, stamp);
    struct site *site = entry_for(ledger, &wanted);
    if (site) {
        *slot = (struct slot){stamp, (uint32_t)(site - ledger->sites + 1)};
    } else {
        full_stamp = stamp;
    }
    ledger_unlock();
    return site ? site : ledger->sites;
}

struct site *site_at(struct place place) {
    const uint64_t unloaded = files_unloaded();
    struct ledger *ledger = ledger_lock();
    const uint32_t stamp = stamp_after(ledger, unloaded);
    const struct slot *slot = slot_of(ledger, place, stamp);
    struct site *site = stamp == full_stamp ? ledger->sites : NULL;
    site = is_taken(slot, stamp) ? &ledger->sites[slot->entry - 1] : site;
    ledger_unlock();
    return site ? site : added(place, unloaded);
}

struct kernel *kernel_named(struct ledger *ledger, const char *name, int gpu, int64_t site) {
    name = name ? name : "";
    const uint32_t stamp = (uint32_t)ledger->pid;
    const uint64_t hash = hash_of(name, strlen(name));
    uint64_t at = hash + (uint64_t)gpu;
    for (; is_taken(&kernel_slots[at % SLOTS], stamp); at++) {
        struct kernel *kernel = &ledger->kernels[kernel_slots[at % SLOTS].entry - 1];
        if (kernel->hash == (int64_t)hash && kernel->gpu == gpu &&
            (site == ANY_SITE || kernel->site == site)) {
            return kernel;
        }
    }
    struct kernel *kernel = ledger->kernels + ledger->kernel_count;
    if (ledger->kernel_count == MOST_KERNELS || !ledger_reserve(kernel, sizeof *kernel)) {
        ledger->overflowed = true;
        return NULL;
    }
    *kernel = (struct kernel){(int64_t)hash, gpu, larger(site, 0), .stack_bytes = -1};
    snprintf(kernel->name, sizeof kernel->name, "%s", name);
    kernel_slots[at % SLOTS] = (struct slot){stamp, (uint32_t)++ledger->kernel_count};
    return kernel;
}
