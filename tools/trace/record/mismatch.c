#include "tools/trace/record/mismatch.h"

#include <stdio.h>

#include "tools/trace/record/blocks.h"

static bool is_refused(struct item item, const struct block *other) {
    if (!other) {
        return item.needs_present;
    }
    const size_t offset = (uintptr_t)item.start - other->start;
    return !item.is_implicit &&
           (offset >= (size_t)other->bytes || item.bytes > (size_t)other->bytes - offset);
}

void mismatch_look_for(const struct site *site, struct items items) {
    struct ledger *ledger = ledger_lock();
    const int device = (int)site->device;
    for (size_t i = 0; device >= 0 && i < items.count; i++) {
        const struct item item = item_at(items, i);
        if (item.kind != ITEM_DATA) {
            continue;
        }
        const struct block wanted = {device, (uintptr_t)item.start, (int64_t)item.bytes};
        const struct block *other = block_overlapping(ledger, wanted);
        if (is_refused(item, other)) {
            struct mismatch *it = &ledger->mismatch;
            *it = (struct mismatch){site - ledger->sites, site->calls, wanted.bytes};
            const int length = item_name_length(item);
            snprintf(it->name, sizeof it->name, "%.*s", length, length ? item.name + 1 : "");
            if (other) {
                it->other_site = (other->site ? other : other->twin)->site - ledger->sites;
                it->other_bytes = other->bytes;
                it->offset = (int64_t)(wanted.start - other->start);
            }
        }
    }
    ledger_unlock();
}
