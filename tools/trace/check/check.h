/* What the hooks do in the extra runs of `trace --check`, in which constructs run one at a time.
 *
 * A target region's data is mapped by a data region of the hook's own, so that the check can act
 * between the copies and the kernel. Outside those runs, all of this does nothing.
 */
#ifndef TRACE_CHECK_H
#define TRACE_CHECK_H

#include "tools/trace/record/items.h"
#include "tools/trace/record/layout.h"
#include "tools/trace/record/routines.h"

struct checked_call {
    const struct routines *routines;
    void *(*device_address)(const struct checked_call *call, const void *on_host); /* or NULL */
    const void *original; /* any function of the runtime's */
    struct site *site;
    struct items items;
};

bool check_is_on(void);

/* Whether the copies that this thread now makes are the check's own. */
bool check_is_looking(void);

/* Around a construct. */
void check_begin(const struct checked_call *given);
void check_end(void);

/* Around its kernel. Until the second, the first's result has an entry for each item: NULL, or
 * the pointer or the private bytes that the kernel is to get instead. */
const char *const *check_before_kernel(void);
void check_after_kernel(void);

/* What the runtime does in this thread's construct. `on_device` is NULL where it is not known. */
enum data_event { DATA_MAPPED, DATA_SENT, DATA_FETCHED, DATA_RELEASED };
void check_note(enum data_event event, const void *on_host, const void *on_device, size_t bytes);

/* A variable that is declared for the device. `name` may be NULL. */
void check_declared(const void *on_host, size_t bytes, const char *name);

/* LLVM's runtime is about to allocate on a device. With 0 bytes, it has done so. */
void check_allocating(size_t bytes);

/* The parameters of cuMemAlloc before and after it has worked, and of cuMemFree before. */
void check_widen_allocation(size_t *bytes);
void check_narrow_allocation(uint64_t *address, size_t *bytes);
void check_restore_allocation(uint64_t *address);

/* After cuMemGetAddressRange, since libgomp frees only what the driver calls a start. */
void check_hide_guard(uint64_t *start, uint64_t address);

#endif
