/* This process's ledger. It is made on first use, and anew after a fork. If it can't have a file,
 * the program runs on with one that has no room. */
#ifndef TRACE_LEDGER_H
#define TRACE_LEDGER_H

#include <stdbool.h>
#include <stddef.h>

#include "common/base/integers.h"
#include "tools/trace/record/layout.h"

/* Call neither a runtime, the driver nor the loader while it is locked: they may call back. */
struct ledger *ledger_lock(void);
void ledger_unlock(void);

int64_t ledger_time(void);

/* These need the lock. */

/* Gives a part room on the disk, without which a write to it could end the program. */
bool ledger_reserve(const void *part, size_t bytes);

/* Start-up is over: a device is open, and takes the program's data or its kernel. */
void ledger_work_starts(void);

void ledger_add_event(struct event event);
void curve_add(struct curve *curve, int64_t bytes);

#endif
