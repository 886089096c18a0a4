/* Divides the process's life among what it does. All of this needs the ledger's lock.
 *
 * Phases nest, and overlap among threads. Each moment counts once, for the first of `enum phase`
 * that is open. With none open, it is the host's own work.
 */
#ifndef TRACE_PHASES_H
#define TRACE_PHASES_H

#include "tools/trace/record/ledger.h"

void phase_enter(struct ledger *ledger, enum phase phase);
void phase_leave(struct ledger *ledger, enum phase phase);

/* The time in a phase, up to now. */
int64_t phase_time(struct ledger *ledger, enum phase phase);

/* A construct or a kernel begins, and `gap` takes the host's own work since the last one did. */
void phase_reach(struct ledger *ledger, struct gap *gap, int64_t landmark);

#endif
