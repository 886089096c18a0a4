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

/* Clang's ";name;file;line;column;;" of the smallest clause that holds the bytes, or NULL. */
static const char *clause_holding(const char *on_host, size_t bytes) {
    const struct invocation *invocation = invocation_current();
    const struct named_clauses clauses =
        invocation ? invocation->clauses : (struct named_clauses){0};
    const char *found = NULL;
    int64_t least = INT64_MAX;
    for (int64_t i = 0; clauses.names && i < clauses.count; i++) {
        const int64_t offset = (intptr_t)on_host - (intptr_t)clauses.starts[i];
        const int64_t size = clauses.sizes[i];
        if (offset >= 0 && offset + (int64_t)bytes <= size && size < least && clauses.names[i]) {
            found = clauses.names[i], least = size;
        }
    }
    return found && found[0] == ';' && strncmp(found, ";unknown;unknown;", 17) != 0 ? found : NULL;
}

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
    const char *clause = clause_holding(on_host, bytes);
    const size_t length = clause ? strcspn(clause + 1, ";") : 0;
    return length ? entry_for(ledger, (int64_t)hash_of(clause + 1, length), clause + 1, (int)length)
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
