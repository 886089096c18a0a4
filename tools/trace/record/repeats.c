#include "tools/trace/record/repeats.h"

#include <stdlib.h>

#include "tools/trace/record/hash.h"
#include "tools/trace/record/visit.h"

/* Anything smaller is a scalar or a descriptor, whose copy costs only its latency. */
enum { LEAST_BYTES = 1024, SLOTS = 1 << 15 };

enum direction { UNKNOWN, SENT, FETCHED };

/* Two arrays that share a slot hide each other's repeats, and never make one up. */
static struct last_copy {
    uint64_t key, content;
    enum direction direction;
} slots[SLOTS];

static bool is_wanted(void) {
    static _Atomic int wanted = -1;
    if (wanted < 0) {
        wanted = getenv("OFFBENCH_TRACE_NO_HASH") == NULL;
    }
    return wanted;
}

static void note(int device, const void *data, size_t bytes, enum direction direction) {
    if (bytes < LEAST_BYTES || !is_wanted()) {
        return;
    }
    const int64_t start = ledger_time();
    const uint64_t content = direction == UNKNOWN ? 0 : hash_of(data, bytes);
    const int64_t spent = ledger_time() - start;
    if (visit_current()) {
        visit_current()->hash_ns += spent;
    }
    struct ledger *ledger = ledger_lock();
    const int64_t identity[] = {ledger->pid, device, (int64_t)data, (int64_t)bytes};
    const struct last_copy now = {hash_of(identity, sizeof identity), content, direction};
    struct last_copy *last = &slots[now.key % SLOTS];
    if (direction == SENT && last->direction != UNKNOWN && last->key == now.key &&
        last->content == content) {
        struct site *site = visit_site(ledger);
        site->repeats++;
        site->repeated_bytes += (int64_t)bytes;
        site->returned_bytes += last->direction == FETCHED ? (int64_t)bytes : 0;
    }
    *last = now;
    ledger->hash_ns += spent;
    ledger_unlock();
}

void repeats_sent(int device, const void *data, size_t bytes) {
    note(device, data, bytes, SENT);
}

void repeats_fetched(int device, const void *data, size_t bytes) {
    note(device, data, bytes, FETCHED);
}

void repeats_forget(int device, const void *data, size_t bytes) {
    note(device, data, bytes, UNKNOWN);
}
