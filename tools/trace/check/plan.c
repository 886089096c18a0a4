#include "tools/trace/check/plan.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "tools/trace/record/hash.h"
#include "tools/trace/record/ledger.h"

enum { SLOTS = 4 * MOST_SUSPECTS };

static bool is_given;
static double allowance;
static struct heap *heap;

static struct slot {
    int64_t key;
    unsigned probes;
    struct suspect *entry;
} slots[SLOTS];

static struct slot *slot_of(int64_t key) {
    for (uint64_t at = (uint64_t)key;; at++) {
        struct slot *slot = &slots[at % SLOTS];
        if (!slot->key || slot->key == key) {
            return slot;
        }
    }
}

static void in_child(void) {
    is_given = false;
}

/* The allowance, and then a key and its probes on each line. */
static void read_plan(void) {
    const char *path = getenv("OFFBENCH_CHECK_PLAN");
    FILE *file = path ? fopen(path, "re") : NULL;
    if (!file) {
        return;
    }
    char line[SHORT_NAME_BYTES], *rest = NULL;
    is_given = fgets(line, sizeof line, file) != NULL;
    allowance = is_given ? strtod(line, NULL) : 0;
    for (int count = 0; is_given && count < MOST_SUSPECTS && fgets(line, sizeof line, file);
         count++) {
        const int64_t key = strtoll(line, &rest, 10);
        *slot_of(key) = (struct slot){key, (unsigned)strtoul(rest, NULL, 10)};
    }
    fclose(file);
    heap = dlsym(RTLD_DEFAULT, HEAP_SYMBOL);
    dlerror();
    pthread_atfork(NULL, NULL, in_child);
}

/* Also at load, since the program may clear its environment. */
__attribute__((constructor)) static void read_once(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_plan);
}

bool plan_is_given(void) {
    read_once();
    return is_given;
}

double plan_allowance(void) {
    return allowance;
}

unsigned plan_probes(const struct suspect *suspect) {
    return slot_of(suspect->key)->probes;
}

struct heap *plan_heap(void) {
    return heap;
}

/* A file is known by its name alone, since each run may find it in another folder. */
static int64_t key_of(const struct ledger *ledger, const struct site *site, enum sort sort,
                      uint64_t ordinal) {
    const char *path = site && site->module >= 0 ? ledger->modules[site->module].path : "";
    const char *name = strrchr(path, '/') ? strrchr(path, '/') : path;
    const uint64_t identity[] = {hash_of(name, strlen(name)), site ? (uint64_t)site->offset : 0,
                                 sort, ordinal};
    return (int64_t)(hash_of(identity, sizeof identity) >> 1 | 1);
}

struct suspect *suspect_at(const struct site *site, enum sort sort, uint64_t ordinal,
                           struct item item) {
    static struct suspect unread;
    struct ledger *ledger = ledger_lock();
    const int64_t key = key_of(ledger, site, sort, ordinal);
    struct slot *slot = slot_of(key);
    struct suspect *next = ledger->suspects + ledger->check.suspect_count;
    if (!slot->entry && ledger->check.suspect_count < MOST_SUSPECTS &&
        ledger_reserve(next, sizeof *next)) {
        *next = (struct suspect){key, sort, site ? site - ledger->sites : 0, (int64_t)item.bytes};
        const int length = item_name_length(item);
        snprintf(next->name, sizeof next->name, "%.*s", length, length ? item.name + 1 : "");
        ledger->check.suspect_count++;
        *slot = (struct slot){key, slot->probes, next};
    }
    ledger->check.lost_suspects |= !slot->entry;
    ledger_unlock();
    return slot->entry ? slot->entry : &unread;
}

int64_t site_index(const struct site *site) {
    const int64_t index = site - ledger_lock()->sites;
    ledger_unlock();
    return index;
}
