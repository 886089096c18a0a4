#include "tools/trace/record/data.h"

#include "tools/trace/record/arrays.h"
#include "tools/trace/record/blocks.h"
#include "tools/trace/record/gpus.h"
#include "tools/trace/record/invocation.h"

enum { IDLE_RISES = 3 }; /* A time step may read what the two before it made. */

void data_sent(const void *on_host, size_t bytes) {
    struct ledger *ledger = ledger_lock();
    invocation_site(ledger)->bytes_in += (int64_t)bytes;
    array_named(ledger, on_host, bytes)->bytes_in += (int64_t)bytes;
    ledger_unlock();
}

void data_fetched(const void *on_host, size_t bytes) {
    struct ledger *ledger = ledger_lock();
    invocation_site(ledger)->bytes_out += (int64_t)bytes;
    array_named(ledger, on_host, bytes)->bytes_out += (int64_t)bytes;
    ledger_unlock();
}

static void change(struct ledger *ledger, const struct block *block, int sign) {
    block->site->live_bytes += sign * block->bytes;
    block->site->live_blocks += sign;
    if (block->space >= 0 && block->space < MOST_DEVICES) {
        curve_add(&ledger->devices[block->space].mapped, sign * block->bytes);
        gpu_follow_device(ledger, block->space);
    }
}

/* Rises are counted over all sites too, since unrolling gives one construct many. */
static int64_t all_rises, latest_rise;

static void note_peak(const struct ledger *ledger, struct site *site) {
    site->peak_bytes = larger(site->peak_bytes, site->live_bytes);
    if (site->live_blocks > site->peak_blocks) {
        site->peak_blocks = site->live_blocks;
        site->first_rise = site->rises ? site->first_rise : ledger->kernel_calls;
        site->rises += !site->rises || ledger->kernel_calls > site->last_rise;
        site->last_rise = ledger->kernel_calls;
        if (site->construct != TARGET) {
            all_rises += ledger->kernel_calls != latest_rise;
            latest_rise = ledger->kernel_calls;
        }
    }
}

void data_mapped(int device, const void *address, const void *alias, size_t bytes) {
    struct ledger *ledger = ledger_lock();
    ledger_work_starts();
    struct site *site = invocation_site(ledger);
    struct block *block =
        block_add(ledger, (struct block){device, (uintptr_t)address, (int64_t)bytes, .site = site});
    if (block) {
        const struct block twin = {device, (uintptr_t)alias, (int64_t)bytes, .twin = block};
        block->twin = alias ? block_add(ledger, twin) : NULL;
        change(ledger, block, 1);
        note_peak(ledger, site);
        block->used_at = all_rises;
    }
    ledger_unlock();
}

void data_used(int device, const void *const *addresses, size_t count) {
    struct ledger *ledger = ledger_lock();
    for (size_t i = 0; device >= 0 && i < count; i++) {
        struct block *block = block_at(ledger, device, (uintptr_t)addresses[i]);
        if (block) {
            block = block->site ? block : block->twin;
            if (!block->is_revived && all_rises - block->used_at >= IDLE_RISES) {
                block->is_revived = true;
                block->site->revived++;
            }
            block->used_at = all_rises;
        }
    }
    ledger_unlock();
}

const void *data_alias(int device, const void *address) {
    const struct block *block = block_at(ledger_lock(), device, (uintptr_t)address);
    const uintptr_t alias = block && block->twin ? block->twin->start : 0;
    ledger_unlock();
    return (const void *)alias; // NOLINT(performance-no-int-to-ptr)
}

size_t data_released(int device, const void *address) {
    struct ledger *ledger = ledger_lock();
    struct block *block = device >= 0 ? block_at(ledger, device, (uintptr_t)address) : NULL;
    const size_t bytes = block && block->site ? (size_t)block->bytes : 0;
    if (bytes) {
        change(ledger, block, -1);
        if (block->twin) {
            block_remove(block->twin);
        }
        block_remove(block);
    }
    ledger_unlock();
    return bytes;
}
