/* Notices data that goes to a device just as it last went there, or came from there. */
#ifndef TRACE_REPEATS_H
#define TRACE_REPEATS_H

#include <stddef.h>

/* `device` only has to tell devices apart. These take the lock themselves. */
void repeats_sent(int device, const void *data, size_t bytes);
void repeats_fetched(int device, const void *data, size_t bytes);

/* For a copy whose data can't be read yet. */
void repeats_forget(int device, const void *data, size_t bytes);

#endif
