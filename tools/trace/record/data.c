#include "tools/trace/record/data.h"

#include "tools/trace/record/blocks.h"
#include "tools/trace/record/gpus.h"
#include "tools/trace/record/repeats.h"
#include "tools/trace/record/visit.h"

void data_sent(int device, const void *data, size_t bytes) {
    visit_site(ledger_lock())->bytes_in += (int64_t)bytes;
    ledger_unlock();
    const struct visit *visit = visit_current();
    const bool is_ready = !visit->is_deferred || visit->site->runtime == LLVM;
    (is_ready ? repeats_sent : repeats_forget)(device, data, bytes);
}

void data_fetched(int device, const void *data, size_t bytes) {
    visit_site(ledger_lock())->bytes_out += (int64_t)bytes;
    ledger_unlock();
    struct visit *visit = visit_current();
    if (visit->is_deferred || visit->fetched_count == MOST_FETCHED) {
        repeats_forget(device, data, bytes);
    } else {
        visit->fetched[visit->fetched_count++] = (struct fetched){device, data, bytes};
    }
}

static void change(struct ledger *ledger, const struct block *block, int sign) {
    block->site->live_bytes += sign * block->bytes;
    block->site->live_blocks += sign;
    if (block->space >= 0 && block->space < MOST_DEVICES) {
        curve_add(&ledger->devices[block->space].mapped, sign * block->bytes);
        gpu_follow_device(ledger, block->space);
    }
}

void data_mapped(int device, const void *address, size_t bytes) {
    struct ledger *ledger = ledger_lock();
    struct site *site = visit_site(ledger);
    const struct block block = {device, (uintptr_t)address, (int64_t)bytes, site};
    if (block_add(ledger, block)) {
        change(ledger, &block, 1);
    }
    if (site->live_bytes > site->peak_bytes) {
        site->peak_bytes = site->live_bytes;
        site->rises += ledger->kernel_calls > site->last_rise;
        site->last_rise = ledger->kernel_calls;
    }
    ledger_unlock();
}

void data_released(int device, const void *address) {
    struct ledger *ledger = ledger_lock();
    struct block *block = block_at(ledger, device, (uintptr_t)address);
    if (block) {
        change(ledger, block, -1);
        block_remove(block);
    }
    ledger_unlock();
}
