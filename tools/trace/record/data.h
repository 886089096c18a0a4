/* The program's data on OpenMP's devices: what is copied, and what is mapped. */
#ifndef TRACE_DATA_H
#define TRACE_DATA_H

#include <stddef.h>

/* These count for the construct that this thread is in. */
void data_sent(const void *on_host, size_t bytes);
void data_fetched(const void *on_host, size_t bytes);

/* `address` is the host's or the device's, whichever the release will name. `alias` is the other
 * one, or NULL. */
void data_mapped(int device, const void *address, const void *alias, size_t bytes);

/* Kernels or copies use whatever is mapped at these addresses. */
void data_used(int device, const void *const *addresses, size_t count);

/* The other address of the block at this one, or NULL. */
const void *data_alias(int device, const void *address);

/* Returns the size of the block, or 0 if none is known there. */
size_t data_released(int device, const void *address);

#endif
