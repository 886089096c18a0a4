#include "tools/trace/record/arrays.h"

#include <stdio.h>

#include "tools/trace/record/hash.h"
#include "tools/trace/record/invocation.h"

enum { SLOTS = 4 * MOST_ARRAYS };
enum { MOST_UNNAMED = 64 }; /* at one site. Any more share an entry */

/* Open addressing. After a fork, the parent's slots are free again. */
static struct slot {
    int32_t pid, entry;
} slots[SLOTS];

static struct array unread;

static struct slot *slot_of(const struct ledger *ledger, int64_t site, int64_t key) {
    for (uint64_t at = hash_step((uint64_t)key, (uint64_t)site);; at++) {
        struct slot *slot = &slots[at % SLOTS];
        const struct array *array = &ledger->arrays[slot->entry];
        if (slot->pid != ledger->pid || (array->site == site && array->key == key)) {
            return slot;
        }
    }
}

static struct array *entry_for(struct ledger *ledger, int64_t key, const char *name, int length) {
    const int64_t site = invocation_site(ledger) - ledger->sites;
    struct slot *slot = slot_of(ledger, site, key);
    if (slot->pid == ledger->pid) {
        return &ledger->arrays[slot->entry];
    }
    struct array *array = ledger->arrays + ledger->array_count;
    if (ledger->lost_arrays || ledger->array_count == MOST_ARRAYS ||
        !ledger_reserve(array, sizeof *array)) {
        ledger->lost_arrays = true;
        return &unread;
    }
    *array = (struct array){site, key};
    snprintf(array->name, sizeof array->name, "%.*s", length, name);
    ledger->sites[site].unnamed_arrays += !length;
    *slot = (struct slot){(int32_t)ledger->pid, (int32_t)ledger->array_count++};
    return array;
}

struct array *array_named(struct ledger *ledger, const void *on_host, size_t bytes) {
    const struct items items =
        invocation_current() ? invocation_current()->items : (struct items){0};
    const size_t index = item_holding(items, on_host, bytes);
    const struct item item = index < items.count ? item_at(items, index) : (struct item){0};
    const int length = item_name_length(item);
    return length ? entry_for(ledger, (int64_t)hash_of(item.name + 1, (size_t)length),
                              item.name + 1, length)
                  : &unread;
}

struct array *array_at(struct ledger *ledger, const void *on_host, size_t bytes) {
    struct array *array = array_named(ledger, on_host, bytes);
    if (array == &unread) {
        const struct site *site = invocation_site(ledger);
        const bool is_known =
            slot_of(ledger, site - ledger->sites, (int64_t)on_host)->pid == ledger->pid;
        const bool has_room = is_known || site->unnamed_arrays < MOST_UNNAMED;
        array = entry_for(ledger, has_room ? (int64_t)on_host : 0, "", 0);
    }
    array->bytes = larger(array->bytes, (int64_t)bytes);
    return array;
}
