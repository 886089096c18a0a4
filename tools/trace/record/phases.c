#include "tools/trace/record/phases.h"

/* A wait for tasks is taken for a wait for the device once there are `nowait` constructs. */
static bool is_open(const struct ledger *ledger, enum phase phase) {
    if (phase == STARTING && ledger->phases.is_in_init) {
        return true;
    }
    return ledger->phases.open[phase] && (phase != WAITING || ledger->deferred_calls);
}

/* The count stops when the program calls exit. */
static void advance(struct ledger *ledger) {
    struct phases *phases = &ledger->phases;
    const int64_t now = ledger->work_end ? ledger->work_end : ledger_time();
    int phase = 0;
    while (phase < PHASES && !is_open(ledger, phase)) {
        phase++;
    }
    phases->is_in_init = false;
    *(phase < PHASES ? &phases->ns[phase] : &phases->gap_ns) += larger(now - phases->since, 0);
    phases->since = now;
}

void phase_enter(struct ledger *ledger, enum phase phase) {
    advance(ledger);
    ledger->phases.open[phase]++;
}

/* The child of a fork may leave a phase that its parent entered. */
void phase_leave(struct ledger *ledger, enum phase phase) {
    advance(ledger);
    ledger->phases.open[phase] = larger(ledger->phases.open[phase] - 1, 0);
}

int64_t phase_time(struct ledger *ledger, enum phase phase) {
    advance(ledger);
    return ledger->phases.ns[phase];
}

void phase_reach(struct ledger *ledger, struct gap *gap, int64_t landmark) {
    struct phases *phases = &ledger->phases;
    gap->ns += phases->gap_ns;
    if (phases->gap_ns > gap->longest_ns) {
        gap->longest_ns = phases->gap_ns;
        gap->after = phases->landmark;
    }
    phases->gap_ns = 0;
    phases->landmark = landmark;
}
