/* Finds, or adds, the ledger's entry for a construct or a kernel. */
#ifndef TRACE_SITES_H
#define TRACE_SITES_H

#include "tools/trace/record/invocation.h"

/* Takes the lock itself. With no room left, it gives the site for all that is outside any. */
struct site *site_at(struct place place);

enum { ANY_SITE = -1 };

/* Two libraries may have kernels of one name, so the site that launched it tells them apart.
 * ANY_SITE gives the first. Needs the lock. NULL with no room left. */
struct kernel *kernel_named(struct ledger *ledger, const char *name, int gpu, int64_t site);

#endif
