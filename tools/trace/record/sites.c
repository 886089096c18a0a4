#include "tools/trace/record/sites.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/trace/record/hash.h"

enum { SLOTS = 4 * MOST_SITES };

/* Open addressing. A slot holds an entry's index plus one, and the pid makes a fork start afresh.
 */
static struct slot {
    int32_t pid, entry;
} site_slots[SLOTS], kernel_slots[SLOTS];

static bool is_taken(const struct ledger *ledger, const struct slot *slot) {
    return slot->entry && slot->pid == ledger->pid;
}

static struct slot *slot_of(const struct ledger *ledger, struct place place) {
    const int64_t key[] = {(int64_t)place.address, place.device, place.construct};
    for (uint64_t at = hash_of(key, sizeof key);; at++) {
        struct slot *slot = &site_slots[at % SLOTS];
        if (!is_taken(ledger, slot)) {
            return slot;
        }
        const struct site *site = &ledger->sites[slot->entry - 1];
        if (site->address == key[0] && site->device == key[1] && site->construct == key[2]) {
            return slot;
        }
    }
}

static int64_t module_named(struct ledger *ledger, const char *path) {
    for (int64_t i = 0; i < ledger->module_count; i++) {
        if (strcmp(ledger->modules[i].path, path) == 0) {
            return i;
        }
    }
    struct module *next = ledger->modules + ledger->module_count;
    if (ledger->module_count == MOST_MODULES || !ledger_reserve(next, sizeof *next)) {
        return -1;
    }
    snprintf(next->path, sizeof next->path, "%s", path);
    return ledger->module_count++;
}

static struct site *added(struct place place) {
    Dl_info unused;
    struct link_map *module = NULL;
    char path[PATH_BYTES] = "";
    if (dladdr1(place.address, &unused, (void **)&module, RTLD_DL_LINKMAP) && module->l_name[0] &&
        !realpath(module->l_name, path)) {
        snprintf(path, sizeof path, "%s", module->l_name);
    }
    struct ledger *ledger = ledger_lock();
    struct slot *slot = slot_of(ledger, place); /* another thread may have added it meanwhile */
    struct site *site = ledger->sites + ledger->site_count;
    if (is_taken(ledger, slot)) {
        site = &ledger->sites[slot->entry - 1];
    } else if (ledger->site_count == MOST_SITES || !ledger_reserve(site, sizeof *site)) {
        ledger->overflowed = true;
        site = ledger->sites;
    } else {
        *site = (struct site){place.construct, place.runtime, place.device, (int64_t)place.address};
        site->module = module ? module_named(ledger, path[0] ? path : ledger->program) : -1;
        site->offset = site->address - (module ? (int64_t)module->l_addr : 0);
        const char *source = place.source ? place.source : "";
        const size_t length =
            strlen(source); /* the line comes last, so a long one loses its start */
        snprintf(site->source, NAME_BYTES, "%s",
                 source + (length < NAME_BYTES ? 0 : length - NAME_BYTES + 1));
        *slot = (struct slot){(int32_t)ledger->pid, (int32_t)++ledger->site_count};
    }
    ledger_unlock();
    return site;
}

struct site *site_at(struct place place) {
    struct ledger *ledger = ledger_lock();
    const struct slot *slot = slot_of(ledger, place);
    struct site *site = is_taken(ledger, slot) ? &ledger->sites[slot->entry - 1] : NULL;
    ledger_unlock();
    return site ? site : added(place);
}

struct kernel *kernel_named(struct ledger *ledger, const char *name, int gpu) {
    name = name ? name : "";
    const uint64_t hash = hash_of(name, strlen(name));
    uint64_t at = hash + (uint64_t)gpu;
    for (; is_taken(ledger, &kernel_slots[at % SLOTS]); at++) {
        struct kernel *kernel = &ledger->kernels[kernel_slots[at % SLOTS].entry - 1];
        if (kernel->hash == (int64_t)hash && kernel->gpu == gpu) {
            return kernel;
        }
    }
    struct kernel *kernel = ledger->kernels + ledger->kernel_count;
    if (ledger->kernel_count == MOST_KERNELS || !ledger_reserve(kernel, sizeof *kernel)) {
        ledger->overflowed = true;
        return NULL;
    }
    *kernel = (struct kernel){.hash = (int64_t)hash, .gpu = gpu, .stack_bytes = -1};
    snprintf(kernel->name, sizeof kernel->name, "%s", name);
    kernel_slots[at % SLOTS] = (struct slot){(int32_t)ledger->pid, (int32_t)++ledger->kernel_count};
    return kernel;
}
