#include "tools/trace/record/repeats.h"

#include <stdlib.h>

#include "tools/trace/record/blocks.h"
#include "tools/trace/record/contents.h"
#include "tools/trace/record/hash.h"
#include "tools/trace/record/invocation.h"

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
static bool hashed(__typeof__(contents_of_host) *read, const void *address, size_t bytes,
                   uint64_t *hash) {
    const int64_t start = ledger_time();
    const bool is_read = read(address, bytes, hash);
    const int64_t spent = ledger_time() - start;
    if (invocation_current()) {
        invocation_current()->hash_ns += spent;
    }
    ledger_lock()->hash_ns += spent;
    ledger_unlock();
    return is_read;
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

void repeats_sending(struct copy copy, bool may_read) {
    struct block now = block_of(copy);
    if (!repeats_are_wanted(copy.bytes) ||
        !hashed(contents_of_host, copy.on_host, copy.bytes, &now.held.hash)) {
        repeats_expect_writes();
        return;
    }
    const bool kernel_follows =
        invocation_current() && invocation_current()->site->construct == TARGET;
    now.held.has_hash = true;
    now.held.epoch = kernel_follows ? 0 : epoch;
    bool is_live = false;
    const struct released last = replaced(copy, now, &is_live);
    bool is_same = last.held.has_hash && last.held.hash == now.held.hash;
    bool is_proven = last.is_proven;
    uint64_t there = 0;
    if (is_live && may_read && (is_same || !last.held.has_hash) &&
        hashed(contents_of_device, copy.on_device, copy.bytes, &there)) {
        is_same = there == now.held.hash;
        is_proven = true;
    }
    if (!is_same) {
        return;
    }
    struct site *site = invocation_site(ledger_lock());
    if (is_proven) {
        site->repeats++;
        site->repeated_bytes += now.bytes;
        site->returned_bytes += last.held.was_fetched * now.bytes;
        site->echoed_bytes += last.held.came_back_same * now.bytes;
    } else {
        site->doubts++;
        site->doubted_bytes += now.bytes;
    }
    ledger_unlock();
}

/* A copy of a part, or to another array, says nothing of what was sent. */
void repeats_fetched(struct copy copy, bool has_arrived) {
    if (!repeats_are_wanted(copy.bytes)) {
        return;
    }
    struct block now = block_of(copy);
    now.held.was_fetched = true;
    now.held.epoch = epoch;
    now.held.has_hash =
        has_arrived && hashed(contents_of_host, copy.on_host, copy.bytes, &now.held.hash);
    struct ledger *ledger = ledger_lock();
    struct block *old = block_overlapping(ledger, now);
    if (!old) {
        block_add(ledger, now);
    } else if (is_same_copy(old, &now)) {
        now.held.came_back_same = now.held.has_hash && old->held.hash == now.held.hash;
        old->held = now.held;
    }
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
        bool is_proven = held.has_hash && held.epoch == epoch;
        const char *start = (const char *)on_device + (intptr_t)(old.start - range.start);
        uint64_t there = 0;
        if (may_read && !(is_proven && held.was_fetched) &&
            hashed(contents_of_device, start, (size_t)old.bytes, &there)) {
            held.hash = there;
            held.has_hash = is_proven = true;
        }
        const uint64_t key = key_of(ledger_lock(), device, held.host, (size_t)old.bytes);
        slots[key % SLOTS] = (struct released){key, held, is_proven};
        ledger_unlock();
    }
}
