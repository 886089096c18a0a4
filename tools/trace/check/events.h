/* Keeps the mirrors in step with what the runtime maps, copies and releases. Needs the lock. */
#ifndef TRACE_EVENTS_H
#define TRACE_EVENTS_H

#include "tools/trace/check/check.h"

/* An event waits until the runtime's call has returned, since a runtime can't be called before. */
void events_add(enum data_event event, const void *on_host, const void *on_device, size_t bytes);
void events_settle(const struct checked_call *call);

/* Gives a mirror to each declared variable that the call's device has. */
void events_find_declared(const struct checked_call *call);

#endif
