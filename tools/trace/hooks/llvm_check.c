/* Clang's constructs under `trace --check`, where none is deferred. */
#include <stdlib.h>
#include <string.h>

#include "tools/trace/check/check.h"
#include "tools/trace/hooks/llvm.h"
#include "tools/trace/hooks/originals.h"
#include "tools/trace/record/invocation.h"

static data_call *blocking(enum construct construct, const void *near) {
    static const char *const names[] = {[DATA] = "__tgt_target_data_begin_mapper",
                                        [DATA_END] = "__tgt_target_data_end_mapper",
                                        [UPDATE] = "__tgt_target_data_update_mapper"};
    static void *_Atomic kept[UPDATE + 1];
    return (data_call *)original_function(&kept[construct], names[construct], near);
}

/* As `use_device_ptr` does it. Only a construct loads a file's declared variables. */
static void *device_address(const struct checked_call *call, const void *on_host) {
    const char *base = on_host, *start = on_host, *again = on_host;
    int64_t size = 0, kind = LLVM_RETURNED, device = call->site->device;
    blocking(DATA, call->original)(NULL, device, 1, &base, &start, &size, &kind, NULL, NULL);
    blocking(DATA_END, call->original)(NULL, device, 1, &again, &start, &size, &kind, NULL, NULL);
    return call->routines->is_present(on_host, (int)device) ? (void *)base : NULL;
}

static struct checked_call call_of(const void *original) {
    const struct invocation *invocation = invocation_current();
    return (struct checked_call){routines_of(LLVM, original), device_address, original,
                                 invocation->site, invocation->items};
}

void llvm_check_data(data_call *original, MAP_PARAMETERS) {
    const struct checked_call call = call_of(original);
    check_begin(&call);
    blocking(call.site->construct, original)(MAP_ARGUMENTS);
    check_end();
}

static void *copy_of(const void *list, size_t count) {
    void *copy = malloc((count + 1) * sizeof(int64_t));
    if (!copy) {
        abort();
    }
    return count ? memcpy(copy, list, count * sizeof(int64_t)) : copy;
}

/* The data region makes all copies. With a mapper, LLVM would send its struct a second time. */
static struct lists altered(const struct checked_call *call, const char *const *replaced) {
    struct lists lists = *(const struct lists *)call->items.clauses;
    const size_t count = call->items.count;
    lists.bases = (const char **)copy_of((const void *)lists.bases, count);
    lists.starts = (const char **)copy_of((const void *)lists.starts, count);
    lists.kinds = copy_of(lists.kinds, count);
    lists.mappers = NULL;
    for (size_t i = 0; i < count; i++) {
        lists.kinds[i] &= lists.kinds[i] & LLVM_PRIVATE ? ~0 : ~(LLVM_ALWAYS | LLVM_TO | LLVM_FROM);
        if (replaced[i]) {
            lists.kinds[i] |= lists.sizes[i] ? 0 : LLVM_LITERAL;
            lists.bases[i] = replaced[i] + (lists.bases[i] - lists.starts[i]);
            lists.starts[i] = replaced[i];
        }
    }
    return lists;
}

int llvm_check_kernel(kernel_call *original, KERNEL_PARAMETERS) {
    const struct checked_call call = call_of(original);
    const struct lists own = arguments->lists;
    const int32_t count = (int32_t)call.items.count;
    check_begin(&call);
    blocking(DATA, original)(location, device, count, own.bases, own.starts, own.sizes, own.kinds,
                             own.names, own.mappers);
    const struct lists lists = altered(&call, check_before_kernel());
    arguments->lists = lists;
    if (arguments->version >= 2) {
        arguments->flags &= ~(uint64_t)NOWAIT;
    }
    const int failed = original(KERNEL_ARGUMENTS);
    arguments->lists = own;
    check_after_kernel();
    blocking(DATA_END, original)(location, device, count, own.bases, own.starts, own.sizes,
                                 own.kinds, own.names, own.mappers);
    check_end();
    free((void *)lists.bases);
    free((void *)lists.starts);
    free(lists.kinds);
    return failed;
}

/* __tgt_bin_desc, and the offload entries before and from LLVM 20. A variable's has a size. */
struct images {
    int32_t count;
    const void *each;
    const char *entries, *entries_end;
};

struct old_entry {
    const void *address;
    const char *name;
    size_t bytes;
    uint32_t flags, data;
};

struct entry {
    uint64_t zero;
    uint16_t version, kind;
    uint32_t flags;
    const void *address;
    const char *name;
    uint64_t bytes, data;
    const void *other;
};

/* An old entry for `requires` starts with zero too. Any flag marks a link or a function. */
void llvm_check_declared(const void *images) {
    const struct images *all = images;
    for (const char *at = all->entries; at < all->entries_end;) {
        const struct entry *entry = (const void *)at;
        const struct old_entry *old = (const void *)at;
        const bool is_new = !entry->zero && entry->version == 1;
        if (!(is_new ? entry->flags : old->flags)) {
            check_declared(is_new ? entry->address : old->address,
                           is_new ? entry->bytes : old->bytes, is_new ? entry->name : old->name);
        }
        at += is_new ? sizeof *entry : sizeof *old;
    }
}
