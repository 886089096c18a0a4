#include "tools/trace/record/gpus.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "common/base/integers.h"
#include "common/vendor/nvml.h"
#include "tools/trace/record/blocks.h"

enum { DEFAULT_STACK_BYTES = 1024, WARP_STACK_BYTES = 128 << 10 };

static atomic_uint unread; /* a bit for each GPU */
static _Thread_local uintptr_t last_allocation;

void gpus_start(void) {
    struct nvml_gpu card;
    for (int i = 0; i < smaller(nvml_gpu_count(), MOST_DEVICES); i++) {
        if (nvml_read(i, &card)) {
            struct card *entry = &ledger_lock()->cards[i];
            *entry = (struct card){(int64_t)card.used_bytes, card.process_count};
            snprintf(entry->uuid, sizeof entry->uuid, "%s", card.uuid);
            ledger_unlock();
        }
    }
}

static int64_t total_of(struct memory memory) {
    return memory.reserved + memory.allocated;
}

/* An allocation is seen before what it is for, so an equal total may bring the better account. */
static void changed(struct traced_gpu *gpu) {
    const struct memory now = gpu->now, peak = gpu->peak;
    if (total_of(now) > total_of(peak) ||
        (total_of(now) == total_of(peak) &&
         now.mapped + now.warp_stacks > peak.mapped + peak.warp_stacks)) {
        gpu->peak = now;
    }
    curve_add(&gpu->held, total_of(now) - gpu->held.now);
}

void gpu_follow_device(struct ledger *ledger, int device) {
    if (ledger->devices[device].gpu) {
        struct traced_gpu *gpu = &ledger->gpus[ledger->devices[device].gpu - 1];
        gpu->now.mapped = ledger->devices[device].mapped.now;
        changed(gpu);
    }
}

void gpu_opened(int gpu) {
    struct traced_gpu *entry = &ledger_lock()->gpus[gpu];
    entry->opened = entry->opened ? entry->opened : ledger_time();
    entry->is_open++;
    ledger_unlock();
    unread |= 1U << gpu;
}

void gpu_closed(int gpu) {
    struct traced_gpu *entry = &ledger_lock()->gpus[gpu];
    entry->is_open = larger(entry->is_open - 1, 0);
    if (!entry->is_open) {
        entry->now = (struct memory){0};
        changed(entry);
    }
    ledger_unlock();
}

void gpu_allocated(int gpu, uintptr_t address, size_t bytes) {
    struct ledger *ledger = ledger_lock();
    struct block *stale = block_at(ledger, DRIVER_SPACE, address); /* of a context that is gone */
    if (stale) {
        block_remove(stale);
    }
    if (block_add(ledger, (struct block){DRIVER_SPACE, address, (int64_t)bytes, .gpu = gpu})) {
        ledger->gpus[gpu].now.allocated += (int64_t)bytes;
        changed(&ledger->gpus[gpu]);
    }
    ledger_unlock();
    last_allocation = address;
}

size_t gpu_freed(uintptr_t address) {
    struct ledger *ledger = ledger_lock();
    struct block *block = block_at(ledger, DRIVER_SPACE, address);
    const int64_t bytes = block ? block->bytes : 0;
    if (block) {
        struct traced_gpu *gpu = &ledger->gpus[block->gpu];
        gpu->now.allocated = larger(gpu->now.allocated - bytes, 0);
        gpu->now.warp_stacks = larger(gpu->now.warp_stacks - block->is_stacks * bytes, 0);
        changed(gpu);
        block_remove(block);
    }
    ledger_unlock();
    return (size_t)bytes;
}

void gpu_needs_stack(int gpu, int stack_bytes) {
    struct traced_gpu *entry = &ledger_lock()->gpus[gpu];
    const int64_t beyond = (stack_bytes - DEFAULT_STACK_BYTES) * entry->resident_threads;
    entry->now.reserved = larger(entry->now.reserved, beyond);
    changed(entry);
    if (entry->launches == 1) { /* it has loaded its code by now */
        unread |= 1U << gpu;
    }
    ledger_unlock();
}

void gpu_launches_warps(int64_t warps) {
    struct ledger *ledger = ledger_lock();
    struct block *block = block_at(ledger, DRIVER_SPACE, last_allocation);
    if (block && !block->is_stacks && block->bytes == warps * WARP_STACK_BYTES) {
        block->is_stacks = true;
        ledger->gpus[block->gpu].now.warp_stacks += block->bytes;
        changed(&ledger->gpus[block->gpu]);
    }
    ledger_unlock();
}

/* A card's total also moves with other processes, so its first reading is the best. */
static void read_gpu(int ordinal) {
    struct gpu gpu;
    struct nvml_gpu card = {0};
    int index = 0;
    if (!cuda_describe(ordinal, &gpu)) {
        return;
    }
    const int cards = (int)smaller(nvml_gpu_count(), MOST_DEVICES);
    while (index < cards && !(nvml_read(index, &card) && strcmp(card.uuid, gpu.uuid) == 0)) {
        index++;
    }
    struct ledger *ledger = ledger_lock();
    struct traced_gpu *entry = &ledger->gpus[ordinal];
    snprintf(entry->name, sizeof entry->name, "%s", gpu.name);
    snprintf(entry->uuid, sizeof entry->uuid, "%s", gpu.uuid);
    entry->multiprocessors = gpu.multiprocessors;
    entry->resident_threads = gpu.resident_threads;
    entry->total_bytes = (int64_t)gpu.memory_bytes;
    if (index < cards && entry->is_open && (card.lists_this_process || !entry->basis)) {
        const uint64_t grown = card.used_bytes - (uint64_t)ledger->cards[index].used_bytes;
        const int64_t held = (int64_t)(card.lists_this_process ? card.process_bytes : grown);
        entry->basis = card.lists_this_process ? OF_PROCESS : OF_CARD;
        entry->context_bytes = larger(held - total_of(entry->now), 0);
    }
    ledger_unlock();
}

void gpus_read(void) {
    const unsigned wanted = unread ? atomic_exchange(&unread, 0) : 0;
    for (int gpu = 0; gpu < MOST_DEVICES && wanted >> gpu; gpu++) {
        if (wanted >> gpu & 1) {
            read_gpu(gpu);
        }
    }
}
