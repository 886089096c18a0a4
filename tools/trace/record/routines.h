/* OpenMP's routines as one runtime has them, since a process may hold both. */
#ifndef TRACE_ROUTINES_H
#define TRACE_ROUTINES_H

#include <stddef.h>

struct routines {
    int (*default_device)(void);
    int (*device_count)(void); /* which is also the host's number */
    int (*is_present)(const void *address, int device);
    void *(*allocate)(size_t bytes, int device);
    int (*copy)(void *to, const void *from, size_t bytes, size_t to_offset, size_t from_offset,
                int to_device, int from_device);
};

#endif
