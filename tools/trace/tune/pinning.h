/* Pins the host's side of each large array of a data region, for as long as it is mapped.
 *
 * It must not stay pinned any longer: the program may free it and get the same address again, and
 * the driver would then copy from the old pages.
 */
#ifndef TUNE_PINNING_H
#define TUNE_PINNING_H

#include <stdbool.h>
#include <stddef.h>

#include "tools/trace/record/routines.h"

/* Before a data construct maps this. */
void pinning_add(const struct routines *routines, int device, const void *address, size_t bytes);

/* After a construct that may have released some. What a deferred one releases can't be known in
 * time, so that ends all pinning. */
void pinning_review(const struct routines *routines, bool is_deferred);

#endif
