/* The ledger's entry for each array that a construct copies. All of this needs the lock. */
#ifndef TRACE_ARRAYS_H
#define TRACE_ARRAYS_H

#include "tools/trace/record/ledger.h"

/* For this thread's construct. Only LLVM knows names; any other array is known by its address.
 * Without an entry, as when there is no room, it is one that nobody reads. */
struct array *array_named(struct ledger *ledger, const void *on_host, size_t bytes);
struct array *array_at(struct ledger *ledger, const void *on_host, size_t bytes);

#endif
