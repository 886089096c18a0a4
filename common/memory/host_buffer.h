/* Memory that the host can read, of each kind that a GPU treats differently. A buffer is handed out
 * only when the driver confirms its kind, since some allocators accept a request and pin nothing.
 */
#ifndef COMMON_HOST_BUFFER_H
#define COMMON_HOST_BUFFER_H

#include <omp.h>
#include <stddef.h>
#include <stdint.h>

#include "common/device/device.h"

enum memory_kind {
    PAGEABLE,     /* from malloc: the driver copies it through a buffer of its own */
    PINNED,       /* locked in place, so that the GPU copies it directly */
    PINNED_TRAIT, /* the same, but asked of standard OpenMP, with omp_atk_pinned */
    MANAGED,      /* its pages move to whichever side touches them */
};

struct host_buffer {
    void *data;            /* not zeroed; NULL if there is none, and then `problem` says why */
    char problem[200];     /* worded for a skipped row */
    const char *allocator; /* the function that it came from */

    enum memory_kind kind;
    size_t bytes;
    int device;
    cuda_context context;
    omp_allocator_handle_t pool; /* of PINNED_TRAIT */
};

const char *memory_kind_name(enum memory_kind kind);

/* Any kind but PAGEABLE needs an NVIDIA GPU. It comes from LLVM's allocators where the runtime has
 * them, else from the driver. Managed memory past managed_limit, or past what the GPU has free, is
 * refused, since it can hang a GPU. */
struct host_buffer host_buffer_new(enum memory_kind kind, size_t bytes,
                                   const struct device *device);

/* PINNED where that can be had, and else PAGEABLE. */
struct host_buffer host_buffer_for_copies(size_t bytes, const struct device *device);

void host_buffer_free(struct host_buffer *buffer);

/* The most managed memory that this process may hold at once: 256 MiB unless it is set. */
int64_t managed_limit(void);
void managed_set_limit(int64_t bytes);

#endif
