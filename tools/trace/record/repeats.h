/* Notices an array that is copied to where it already is, or nearly so. A device also counts as
 * having what it had when the array was last released.
 *
 * Kernels may have changed the device's copy, so that is read before it is overwritten or freed.
 * All of these take the lock themselves.
 */
#ifndef TRACE_REPEATS_H
#define TRACE_REPEATS_H

#include <stdbool.h>
#include <stddef.h>

struct copy {
    int device; /* only has to tell devices apart */
    const void *on_host, *on_device;
    size_t bytes;
};

/* Whether a copy of this size is looked at. */
bool repeats_are_wanted(size_t bytes);

/* Before the copy. `may_read` says that the device's side can be read now. */
void repeats_sending(struct copy copy, bool may_read);

/* Before a copy to the host. */
void repeats_fetching(struct copy copy);

/* After that copy, or with `has_arrived` false, at any time. */
void repeats_fetched(struct copy copy, bool has_arrived);

/* Whether any copy lies in this block. */
bool repeats_know_of(int device, const void *on_device, size_t bytes);

/* Before a block of the device's memory is freed. */
void repeats_releasing(int device, const void *on_device, size_t bytes, bool may_read);

/* A kernel, or anything else that is not seen above, may change any device's memory. */
void repeats_expect_writes(void);

#endif
