/* Finds, or adds, the ledger's entry for a construct or a kernel. */
#ifndef TRACE_SITES_H
#define TRACE_SITES_H

#include "tools/trace/record/visit.h"

/* Takes the lock itself. With no room left, it gives the site for all that is outside any. */
struct site *site_at(struct place place);

/* Needs the lock. NULL with no room left. */
struct kernel *kernel_named(struct ledger *ledger, const char *name, int gpu);

#endif
