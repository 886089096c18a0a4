/* The program's data on OpenMP's devices: what is copied, and what is mapped. Call within a visit.
 */
#ifndef TRACE_DATA_H
#define TRACE_DATA_H

#include <stddef.h>

/* `data` is the host's side. */
void data_sent(int device, const void *data, size_t bytes);
void data_fetched(int device, const void *data, size_t bytes);

/* `address` is the host's or the device's, whichever the release will name. */
void data_mapped(int device, const void *address, size_t bytes);
void data_released(int device, const void *address);

#endif
