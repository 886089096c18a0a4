/* Keeping an array of any type on a device. With the host's number, these do nothing. */
#ifndef COMMON_MAPPING_H
#define COMMON_MAPPING_H

#include <stddef.h>

void mapped_begin(void *array, size_t bytes, int device); /* allocates, and copies nothing */
void mapped_send(void *array, size_t bytes, int device);
void mapped_fetch(void *array, size_t bytes, int device);
void mapped_end(void *array, size_t bytes, int device); /* frees, and copies nothing */

#endif
