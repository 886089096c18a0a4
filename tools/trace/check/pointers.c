#include <stdlib.h>
#include <unistd.h>

#include "common/vendor/cuda.h"
#include "tools/trace/check/faults.h"
#include "tools/trace/record/contents.h"
#include "tools/trace/record/ledger.h"
#include "tools/trace/record/loaded_files.h"

enum { SCANNED_WORDS = 512 }; /* at each end of a block, which is where a struct shows pointers */
enum { TOLD_APART = 8 };      /* pointers of one block. The last stands for all the rest */
enum { DECOY_BYTES = 256 << 20, MEMORY_TYPE = 2 /* CU_POINTER_ATTRIBUTE_MEMORY_TYPE */ };

/* No memory has such an address, and comparisons among trapped pointers come out as before. */
#define TRAP_BIT (UINT64_C(1) << 54)

static bool has_set_trap; /* for this kernel */

static const char *as_pointer(uint64_t word) {
    return (const char *)word; // NOLINT(performance-no-int-to-ptr)
}

/* Near the device's memory, the stack, the libraries or the heap. */
bool is_near_memory(const void *known, uint64_t word) {
    static uintptr_t heap;
    heap = heap ? heap : (uintptr_t)sbrk(0);
    const uintptr_t anchors[] = {(uintptr_t)known, (uintptr_t)&known, (uintptr_t)&heap, heap};
    for (int i = 0; i < 4; i++) {
        const uint64_t reach = (uint64_t)smaller((int64_t)(anchors[i] / 16), INT64_C(1) << 38);
        if (word - anchors[i] + reach < 2 * reach) {
            return true;
        }
    }
    return false;
}

/* The heap of a program that is not position-independent lies among ordinary numbers. */
static bool may_be_pointer(const struct mirror *mirror, uint64_t word) {
    struct allocation it;
    if (word >> 32 || word < 1 << 22 || (uintptr_t)sbrk(0) >> 32) {
        return is_address(mirror, word);
    }
    return plan_heap() && plan_heap()->find(as_pointer(word), 1, &it) &&
           (uintptr_t)it.start == word;
}

bool pointers_are_in(const struct mirror *mirror) {
    const size_t count = word_count(mirror), scanned = SCANNED_WORDS;
    for (size_t i = 0; i < count; i = i == scanned && count > 2 * scanned ? count - i : i + 1) {
        if (may_be_pointer(mirror, host_word(mirror, i))) {
            return true;
        }
    }
    return false;
}

static bool is_in_mirror(const char *address) {
    const struct mirror *it;
    for (size_t i = 0; (it = mirror_number(i)); i++) {
        if ((uintptr_t)address - (uintptr_t)it->there < it->bytes) {
            return true;
        }
    }
    return false;
}

/* The driver knows all that a GPU can reach: its own memory, and pinned and managed memory. */
static bool is_only_on_host(const char *address) {
    const bool has_cuda = ledger_lock()->tracing != CUDA_UNUSED;
    ledger_unlock();
    if (has_cuda && cuda_driver() &&
        cuda_driver()->PointerGetAttribute(&(int){0}, MEMORY_TYPE, (uintptr_t)address) == CUDA_OK) {
        return false;
    }
    struct allocation it;
    if (plan_heap() && plan_heap()->find(address, 1, &it)) {
        return it.origin == FOR_HOST;
    }
    return contents_are_readable(address, 1) && !is_code(address) && !is_in_mirror(address);
}

/* Zeros on the device, with room on either side. */
static uint64_t decoy(const struct checked_call *call) {
    static char *made[MOST_DEVICES];
    const int device = (int)call->site->device % MOST_DEVICES;
    char *zeros = made[device] ? NULL : calloc(DECOY_BYTES, 1);
    if (zeros && (made[device] = call->routines->allocate(DECOY_BYTES, device))) {
        call->routines->copy(made[device], zeros, DECOY_BYTES, 0, 0, device,
                             call->routines->device_count());
    }
    free(zeros);
    return (uintptr_t)made[device] + DECOY_BYTES / 16;
}

static uint64_t replacement(const struct checked_call *call, struct suspect *suspect,
                            uint64_t word) {
    struct allocation it = {0};
    if (plan_heap() && plan_heap()->find(as_pointer(word), 1, &it)) {
        suspect->allocated = (int64_t)it.bytes;
    }
    const int device = (int)call->site->device;
    const struct mirror *mapped =
        mirror_overlapping(device, it.start ? it.start : as_pointer(word), it.start ? it.bytes : 1);
    suspect->target = mapped ? mapped->suspect->key : 0;
    suspect->last_kernel = site_index(call->site);
    const unsigned probes = plan_probes(suspect);
    has_set_trap |= (probes & TRAP) != 0;
    return probes & TRAP ? word | TRAP_BIT : probes & DECOY ? decoy(call) : word;
}

/* `holder` has the name and the place of the struct. Returns whether any word has changed. */
static bool replace_members(const struct mirror *holder, const struct checked_call *call,
                            struct part part, size_t *seen) {
    bool has_changed = false;
    for (size_t i = part.first; i < part.end; i++) {
        uint64_t *word = &part.words[i - part.first];
        if (may_be_pointer(holder, *word) && is_only_on_host(as_pointer(*word))) {
            *seen += *seen < TOLD_APART;
            struct suspect *member = suspect_at(
                NULL, OF_MEMBER, (uint64_t)holder->suspect->key + *seen, (struct item){0});
            if (!member->holder) {
                member->holder = holder->suspect->key;
                member->offset = (int64_t)(i * WORD - (uintptr_t)holder->host % WORD);
            }
            const uint64_t other = replacement(call, member, *word);
            has_changed |= other != *word;
            *word = other;
        }
    }
    return has_changed;
}

static const char *private_copy(const struct checked_call *call, size_t index, struct item item) {
    struct mirror holder = {.host = (char *)item.start, .bytes = item.bytes};
    if ((uintptr_t)item.start % WORD || item.bytes % WORD || !pointers_are_in(&holder)) {
        return NULL;
    }
    holder.suspect = suspect_at(call->site, OF_PRIVATE, index, item);
    const struct part all = {0, item.bytes / WORD, malloc(item.bytes)};
    if (all.words) {
        memcpy(all.words, item.start, item.bytes);
        replace_members(&holder, call, all, &(size_t){0});
    }
    return (const char *)all.words;
}

void pointers_in_argument(const struct checked_call *call, size_t index, const char **replaced) {
    const struct item item = item_at(call->items, index);
    if (item.kind == ITEM_PRIVATE) {
        *replaced = private_copy(call, index, item);
    } else if (item.kind == ITEM_POINTER && item.start &&
               !call->routines->is_present(item.start, (int)call->site->device) &&
               is_only_on_host(item.start)) {
        struct suspect *suspect = suspect_at(call->site, OF_ARGUMENT, index, item);
        const char *other = as_pointer(replacement(call, suspect, (uintptr_t)item.start));
        *replaced = other == item.start ? NULL : other;
    }
}

void pointers_replace(const struct mirror *mirror, const struct checked_call *call) {
    size_t seen = 0;
    EACH_PART(part, mirror) {
        if (part_read(mirror, part) && replace_members(mirror, call, part, &seen)) {
            part_write(mirror, part);
        }
    }
}

/* A kernel may have copied a trapped pointer to any block that it could reach. */
void pointers_restore(const struct mirror *reached) {
    for (const struct mirror *it = has_set_trap ? reached : NULL; it; it = it->next) {
        EACH_PART(part, it) {
            bool has_changed = false;
            for (size_t i = part_read(it, part) ? part.first : part.end; i < part.end; i++) {
                uint64_t *word = &part.words[i - part.first];
                if (*word >> 48 == TRAP_BIT >> 48 && may_be_pointer(it, *word ^ TRAP_BIT)) {
                    *word ^= TRAP_BIT;
                    has_changed = true;
                }
            }
            if (has_changed) {
                part_write(it, part);
            }
        }
    }
    has_set_trap = false;
}
