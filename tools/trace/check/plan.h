/* What this run is to do to each suspect, as harness/offbench/trace/check/runs.py has written it.
 */
#ifndef TRACE_PLAN_H
#define TRACE_PLAN_H

#include "tools/trace/heap/heap.h"
#include "tools/trace/record/items.h"
#include "tools/trace/record/layout.h"

/* False outside a check, and in the child of a fork. */
bool plan_is_given(void);

/* The time that comparing data may take, over the program's own. */
double plan_allowance(void);

/* Bits of `enum probe`. */
unsigned plan_probes(const struct suspect *suspect);

/* NULL if the library is not loaded. */
struct heap *plan_heap(void);

/* The ledger's entry, which has the same key in every run. `ordinal` tells apart those of one sort
 * at one site, and `item` gives a new one its name and size. With no room, nobody reads it. */
struct suspect *suspect_at(const struct site *site, enum sort sort, uint64_t ordinal,
                           struct item item);

int64_t site_index(const struct site *site);

#endif
