/* GCC's constructs under `trace --check`, where none is deferred. */
#ifndef TRACE_GOMP_CHECK_H
#define TRACE_GOMP_CHECK_H

#include "tools/trace/check/check.h"
#include "tools/trace/hooks/gomp_maps.h"

/* For this thread's construct. */
struct checked_call gomp_checked_call(const void *original);

void gomp_wait_for(void **dependences, const void *original);

/* libgomp puts all of a construct's data in one allocation. This opens a data region for each item
 * that can have its own, and so its own guards, and returns their number. */
int gomp_map_apart(const struct checked_call *call);
void gomp_end_regions(int count, const void *original);

/* Around the runtime's call for a target region. The first returns the clauses for that. */
struct clauses gomp_before_kernel(const struct checked_call *call, int *regions);
void gomp_after_kernel(const struct checked_call *call, struct clauses given, int regions);

#endif
