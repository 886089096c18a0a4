#include <signal.h>
#include <stdlib.h>

#include "common/vendor/cuda.h"
#include "tools/trace/check/faults.h"
#include "tools/trace/record/contents.h"
#include "tools/trace/record/ledger.h"
#include "tools/trace/record/loaded_files.h"

enum { GUARD_BYTES = 4096, MOST_PADDING = 512 }; /* A runtime pads a block to align it. */

/* Only the harness can read where a static variable ends. */
void section_compare(const struct checked_call *call, size_t index) {
    const struct item item = item_at(call->items, index);
    struct allocation it;
    if (plan_heap() && plan_heap()->find(item.start, item.bytes, &it)) {
        const size_t offset = (uintptr_t)item.start - (uintptr_t)it.start;
        if (it.origin == FOR_HOST && (offset >= it.bytes || item.bytes > it.bytes - offset)) {
            struct suspect *suspect = suspect_at(call->site, OF_SECTION, index, item);
            suspect->bytes = (int64_t)item.bytes;
            suspect->allocated = (int64_t)it.bytes;
            suspect->offset = (int64_t)offset;
        }
    } else if (is_in_same_file(item.start, (const void *)call->site->address)) { // NOLINT(*-to-ptr)
        struct suspect *suspect = suspect_at(call->site, OF_STATIC_SECTION, index, item);
        if ((int64_t)item.bytes >= suspect->bytes) {
            suspect->bytes = (int64_t)item.bytes;
            suspect->offset = (int64_t)item.start - call->site->address + call->site->offset;
        }
    }
}

void check_allocating(size_t bytes) {
    if (plan_is_given() && plan_heap()) {
        plan_heap()->expect(bytes,
                            check_is_mapping() && check_wants_guards(bytes) ? FENCED : FOR_DEVICE);
    }
}

static _Thread_local bool is_asking;

/* The driver's allocation that holds an address. */
static struct allocation on_gpu(uint64_t address) {
    int (*range_of)(char **start, size_t *bytes, uint64_t) = cuda_symbol("cuMemGetAddressRange_v2");
    struct allocation it = {0};
    is_asking = true;
    const bool is_known = range_of && range_of(&it.start, &it.bytes, address) == CUDA_OK;
    is_asking = false;
    return is_known ? it : (struct allocation){0};
}

void check_hide_guard(uint64_t *start, uint64_t address) {
    if (!is_asking && start && *start + GUARD_BYTES == address) {
        *start = address;
    }
}

void check_widen_allocation(size_t *bytes) {
    *bytes += check_is_mapping() ? 2 * (size_t)GUARD_BYTES : 0;
}

/* CUPTI does not promise that the driver sees a changed parameter, so the driver is asked. */
void check_narrow_allocation(uint64_t *address, size_t *bytes) {
    if (check_is_mapping()) {
        *address += on_gpu(*address).bytes >= *bytes ? GUARD_BYTES : 0;
        *bytes -= 2 * (size_t)GUARD_BYTES;
    }
}

void check_restore_allocation(uint64_t *address) {
    if (plan_is_given() && (uintptr_t)on_gpu(*address).start == *address - GUARD_BYTES) {
        *address -= GUARD_BYTES;
    }
}

/* A block that shares its allocation has none. A small one is then a struct's member. */
static void find_guards(struct mirror *mirror) {
    struct allocation it = {0};
    if (!plan_heap() || !plan_heap()->find(mirror->there, 1, &it)) {
        const bool has_cupti = ledger_lock()->tracing == CUPTI_TRACES;
        ledger_unlock();
        const struct allocation whole = has_cupti ? on_gpu((uintptr_t)mirror->there) : it;
        if (whole.bytes > 2 * (size_t)GUARD_BYTES) {
            it = (struct allocation){whole.start + GUARD_BYTES,
                                     whole.bytes - 2 * (size_t)GUARD_BYTES, FENCED, GUARD_BYTES,
                                     GUARD_BYTES};
        }
    }
    const size_t lead = (uintptr_t)mirror->there - (uintptr_t)it.start;
    const size_t rest = it.bytes - mirror->bytes;
    if (it.origin == FENCED && rest == mirror->padding && lead <= rest && rest <= MOST_PADDING) {
        mirror->before = (size_t)smaller((int64_t)(it.before + lead), GUARD_BYTES);
        mirror->after = it.after + rest - lead;
        mirror->closed = it.closed;
    } else if (it.origin != FENCED || mirror->bytes > MOST_PADDING) {
        ledger_lock()->check.unguarded_blocks++;
        ledger_unlock();
    }
}

static void fill_guard(const struct mirror *mirror, ptrdiff_t offset, char *copy, size_t bytes) {
    const char *beside = mirror->host + offset;
    if (mirror->probes & POISON_GUARDS) {
        const uint64_t poison = poison_word(0);
        for (size_t i = 0; i < bytes; i++) {
            copy[i] = ((const char *)&poison)[((uintptr_t)beside + i) % WORD];
        }
    } else if (bytes && contents_are_readable(beside, bytes)) {
        memcpy(copy, beside, bytes);
    }
    device_write(mirror, offset, copy, bytes);
}

/* With the host's neighbouring bytes, a kernel that reads there gets what a longer section has. */
void guards_fill(struct mirror *mirror) {
    find_guards(mirror);
    mirror->guards = mirror->before ? calloc(mirror->before + mirror->after, 1) : NULL;
    if (mirror->guards) {
        fill_guard(mirror, -(ptrdiff_t)mirror->before, mirror->guards, mirror->before);
        fill_guard(mirror, (ptrdiff_t)mirror->bytes, mirror->guards + mirror->before,
                   mirror->after);
    }
}

static void set_unread(struct mirror *mirror, bool is_unread) {
    ledger_lock()->check.unread_guards += is_unread - mirror->has_unread_guards;
    ledger_unlock();
    mirror->has_unread_guards = is_unread;
}

void guards_expect_writes(struct mirror *mirror) {
    if (mirror->guards && !mirror->has_unread_guards) {
        set_unread(mirror, true);
    }
}

static void note_overrun(const struct mirror *mirror, ptrdiff_t offset, int64_t site) {
    if (!mirror->suspect->overrun) {
        mirror->suspect->overrun = site;
        mirror->suspect->offset = offset;
        mirror->suspect->bytes = (int64_t)mirror->bytes;
    }
}

void guards_read(struct mirror *mirror) {
    static char now[2 * GUARD_BYTES + MOST_PADDING];
    const size_t before = mirror->before, total = before + mirror->after;
    if (!mirror->has_unread_guards || !device_read(mirror, -(ptrdiff_t)before, now, before) ||
        !device_read(mirror, (ptrdiff_t)mirror->bytes, now + before, mirror->after)) {
        return;
    }
    set_unread(mirror, false);
    const bool is_changed = memcmp(now, mirror->guards, total) != 0;
    for (size_t i = 0; is_changed && i < total; i++) {
        if (now[i] != mirror->guards[i]) {
            const size_t offset = i - before + (i < before ? 0 : mirror->bytes);
            note_overrun(mirror, (ptrdiff_t)offset, mirror->suspect->last_kernel);
        }
    }
}

static struct sigaction programs_own;
static int64_t watched_site;

/* The access is then made again, and ends the program. */
static void on_fault(int number, siginfo_t *fault, void *context) {
    (void)context;
    const struct mirror *it;
    for (size_t i = 0; (it = mirror_number(i)); i++) {
        const ptrdiff_t offset = (char *)fault->si_addr - it->there, closed = (ptrdiff_t)it->closed;
        if (closed && offset >= -closed && offset < (ptrdiff_t)it->bytes + closed) {
            note_overrun(it, offset, watched_site);
        }
    }
    signal(number, SIG_DFL);
}

void guards_watch(int64_t site) {
    watched_site = site;
    const struct sigaction own = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaction(SIGSEGV, &own, &programs_own);
}

void guards_stop_watching(void) {
    sigaction(SIGSEGV, &programs_own, NULL);
}
