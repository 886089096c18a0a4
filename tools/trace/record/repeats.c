#include "tools/trace/record/repeats.h"

#include <stdlib.h>

#include "tools/trace/record/arrays.h"
#include "tools/trace/record/blocks.h"
#include "tools/trace/record/hash.h"
#include "tools/trace/record/invocation.h"
#include "tools/trace/record/phases.h"

/* Anything smaller is a scalar or a descriptor, whose copy costs only its latency. */
enum { LEAST_BYTES = 1024, SLOTS = 1 << 15 };

static _Atomic int64_t epoch = 1; /* it ends when anything may have written to a device */

/* Two arrays that share a slot hide each other's repeats, and never make one up. */
static struct released {
    uint64_t key;
    struct held held;
    bool is_proven;
} slots[SLOTS];

bool repeats_are_wanted(size_t bytes) {
    static _Atomic int wanted = -1;
    if (wanted < 0) {
        wanted = getenv("OFFBENCH_TRACE_NO_HASH") == NULL;
    }
    return wanted && bytes >= LEAST_BYTES;
}

void repeats_expect_writes(void) {
    epoch++;
}

static uint64_t key_of(const struct ledger *ledger, int device, const void *host, size_t bytes) {
    const int64_t identity[] = {ledger->pid, device, (int64_t)host, (int64_t)bytes};
    return hash_of(identity, sizeof identity);
}

static struct block block_of(struct copy copy) {
    return (struct block){COPY_SPACE - copy.device, (uintptr_t)copy.on_device, (int64_t)copy.bytes,
                          .held = {copy.on_host}};
}

static bool is_same_copy(const struct block *a, const struct block *b) {
    return a->start == b->start && a->bytes == b->bytes && a->held.host == b->held.host;
}

/* The time that this takes is not the program's. */
static struct contents hashed(__typeof__(contents_of_host) *read, const void *address,
                              size_t bytes) {
    phase_enter(ledger_lock(), HASHING);
    ledger_unlock();
    const int64_t start = ledger_time();
    const struct contents contents = read(address, bytes);
    if (invocation_current()) {
        invocation_current()->hash_ns += ledger_time() - start;
    }
    phase_leave(ledger_lock(), HASHING);
    ledger_unlock();
    return contents;
}

/* Takes what is known of the array: at this destination, or else from its last release. */
static struct released replaced(struct copy copy, struct block now, bool *is_live) {
    struct ledger *ledger = ledger_lock();
    const uint64_t key = key_of(ledger, copy.device, copy.on_host, copy.bytes);
    struct released last = {0}, *slot = &slots[key % SLOTS];
    if (slot->key == key) {
        last = *slot;
        *slot = (struct released){0};
    }
    for (struct block *old; (old = block_overlapping(ledger, now)); block_remove(old)) {
        if (is_same_copy(old, &now)) {
            last = (struct released){key, old->held, old->held.epoch == epoch};
            *is_live = true;
        }
    }
    block_add(ledger, now);
    ledger_work_starts();
    ledger_unlock();
    return last;
}

static void count_send(struct copy copy, enum likeness likeness, struct released last) {
    struct ledger *ledger = ledger_lock();
    struct site *site = invocation_site(ledger);
    struct array *array = array_at(ledger, copy.on_host, copy.bytes);
    const int64_t bytes = (int64_t)copy.bytes;
    if (likeness == DIFFERENT) {
        array->changed_sends++;
    } else if (likeness == NEARLY_SAME && last.is_proven) {
        array->patched_sends++;
        array->patched_bytes += bytes;
    } else if (last.is_proven) {
        site->repeats++;
        site->repeated_bytes += bytes;
        site->returned_bytes += last.held.was_fetched * bytes;
        site->echoed_bytes += last.held.came_back_same * bytes;
        array->repeated_bytes += bytes;
    } else if (likeness == SAME) {
        site->doubts++;
        site->doubted_bytes += bytes;
    }
    ledger_unlock();
}

void repeats_sending(struct copy copy, bool may_read) {
    struct block now = block_of(copy);
    if (repeats_are_wanted(copy.bytes)) {
        now.held.contents = hashed(contents_of_host, copy.on_host, copy.bytes);
    }
    if (!now.held.contents.is_known) {
        repeats_expect_writes();
        return;
    }
    const struct invocation *invocation = invocation_current();
    const bool kernel_follows = invocation && invocation->site->construct == TARGET;
    now.held.host_hash = now.held.contents.hash;
    now.held.epoch = kernel_follows ? 0 : epoch;
    now.held.sent_in = kernel_follows ? invocation->start : 0;
    bool is_live = false;
    struct released last = replaced(copy, now, &is_live);
    enum likeness likeness = contents_compare(&last.held.contents, &now.held.contents);
    if (is_live && may_read && likeness != DIFFERENT) {
        const struct contents there = hashed(contents_of_device, copy.on_device, copy.bytes);
        likeness = there.is_known ? contents_compare(&there, &now.held.contents) : likeness;
        last.is_proven |= there.is_known;
    }
    /* Where only kernels made the few changes, the host can't know which bytes to restore. */
    if (likeness == NEARLY_SAME && last.held.host_hash == now.held.host_hash) {
        likeness = DIFFERENT;
    }
    if (likeness != UNKNOWN) {
        count_send(copy, likeness, last);
    }
}

/* Needs the lock. */
static struct held *held_for(const struct ledger *ledger, struct copy copy) {
    const struct block wanted = block_of(copy);
    struct block *found = block_overlapping(ledger, wanted);
    return found && is_same_copy(found, &wanted) ? &found->held : NULL;
}

/* A fetch that restores what the host has overwritten is needed. Reading the host to find that out
 * is spared within the construct that sent the data, and for an array that kernels change. */
void repeats_fetching(struct copy copy) {
    if (!repeats_are_wanted(copy.bytes)) {
        return;
    }
    struct held *held = held_for(ledger_lock(), copy);
    const bool is_untouched =
        held && invocation_current() && held->sent_in == invocation_current()->start;
    const bool is_open = held && held->contents.is_known && !is_untouched && !held->came_back_new;
    if (held) {
        held->is_on_host = is_untouched;
    }
    ledger_unlock();
    if (is_open) {
        const struct contents here = hashed(contents_of_host, copy.on_host, copy.bytes);
        if ((held = held_for(ledger_lock(), copy))) {
            held->is_on_host = contents_compare(&held->contents, &here) == SAME;
        }
        ledger_unlock();
    }
}

/* Needs the lock. */
static void count_fetch(struct ledger *ledger, struct copy copy, enum likeness likeness) {
    struct array *array = array_at(ledger, copy.on_host, copy.bytes);
    array->changed_fetches += likeness == DIFFERENT;
    array->patched_fetches += likeness == NEARLY_SAME;
    array->same_fetches += likeness == SAME;
    array->needless_bytes += (likeness != DIFFERENT) * (int64_t)copy.bytes;
}

/* A copy of a part, or to another array, says nothing of what was sent. */
void repeats_fetched(struct copy copy, bool has_arrived) {
    if (!repeats_are_wanted(copy.bytes)) {
        return;
    }
    struct block now = block_of(copy);
    now.held.was_fetched = true;
    now.held.epoch = epoch;
    if (has_arrived) {
        now.held.contents = hashed(contents_of_host, copy.on_host, copy.bytes);
        now.held.host_hash = now.held.contents.hash;
    }
    struct ledger *ledger = ledger_lock();
    struct held *held = held_for(ledger, copy);
    if (held) {
        const enum likeness likeness = contents_compare(&held->contents, &now.held.contents);
        if (likeness != UNKNOWN) {
            count_fetch(ledger, copy, held->is_on_host ? likeness : DIFFERENT);
        }
        now.held.came_back_same = likeness == SAME;
        now.held.came_back_new = likeness == DIFFERENT;
        *held = now.held;
    } else {
        block_add(ledger, now);
    }
    invocation_site(ledger)->unread_fetches += !has_arrived;
    ledger_unlock();
}

bool repeats_know_of(int device, const void *on_device, size_t bytes) {
    const struct block range = block_of((struct copy){device, NULL, on_device, bytes});
    const bool is_known = block_overlapping(ledger_lock(), range) != NULL;
    ledger_unlock();
    return is_known;
}

static bool take_within(struct block range, struct block *taken) {
    struct block *found = block_overlapping(ledger_lock(), range);
    if (found) {
        *taken = *found;
        block_remove(found);
    }
    ledger_unlock();
    return found != NULL;
}

void repeats_releasing(int device, const void *on_device, size_t bytes, bool may_read) {
    const struct block range = block_of((struct copy){device, NULL, on_device, bytes});
    for (struct block old; repeats_are_wanted(bytes) && take_within(range, &old);) {
        struct held held = old.held;
        bool is_proven = held.contents.is_known && held.epoch == epoch;
        const char *start = (const char *)on_device + (intptr_t)(old.start - range.start);
        if (may_read && !(is_proven && held.was_fetched)) {
            const struct contents there = hashed(contents_of_device, start, (size_t)old.bytes);
            held.contents = there.is_known ? there : held.contents;
            is_proven |= there.is_known;
        }
        const uint64_t key = key_of(ledger_lock(), device, held.host, (size_t)old.bytes);
        slots[key % SLOTS] = (struct released){key, held, is_proven};
        ledger_unlock();
    }
}
