#include "tools/trace/record/invocation.h"

#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tools/trace/record/mismatch.h"
#include "tools/trace/record/phases.h"
#include "tools/trace/record/sites.h"

static _Thread_local struct invocation *current;
static _Thread_local long thread_id;

void invocation_resume(struct invocation *invocation, struct site *site) {
    memset(invocation, 0, offsetof(struct invocation, fetched));
    invocation->site = site;
    invocation->outer = current;
    struct ledger *ledger = ledger_lock();
    ledger->open_calls++;
    site->open_calls++;
    phase_enter(ledger, CALLING);
    if (site != ledger->sites) {
        phase_reach(ledger, &site->gap, site - ledger->sites);
    }
    invocation->earlier_start_up_ns = ledger->phases.ns[STARTING];
    invocation->opens_device = !ledger->work_start;
    if (invocation->opens_device) {
        phase_enter(ledger, STARTING);
    }
    ledger_unlock();
    invocation->start = ledger_time();
    current = invocation;
}

void invocation_begin(struct invocation *invocation, struct place place, bool is_deferred) {
    struct site *site = site_at(place);
    struct ledger *ledger = ledger_lock();
    site->calls++;
    site->deferred += is_deferred;
    ledger->kernel_calls += place.construct == TARGET;
    ledger->deferred_gomp_calls += is_deferred && place.runtime == GOMP;
    ledger->deferred_calls += is_deferred;
    ledger_unlock();
    if (place.construct == TARGET) {
        repeats_expect_writes();
    }
    invocation_resume(invocation, site);
    invocation->is_deferred = is_deferred;
}

void invocation_has_items(struct invocation *invocation, struct items items) {
    invocation->items = items;
    mismatch_look_for(invocation->site, items);
}

void invocation_is_under_way(void) {
    if (current && current->opens_device) {
        current->opens_device = false;
        phase_leave(ledger_lock(), STARTING);
        ledger_unlock();
    }
}

void invocation_fetching(struct invocation *invocation, struct copy copy) {
    if (invocation->is_deferred || invocation->fetched_count == MOST_FETCHED) {
        repeats_fetched(copy, false);
    } else if (repeats_are_wanted(copy.bytes)) {
        invocation->fetched[invocation->fetched_count++] = copy;
    }
}

void invocation_fetched(struct invocation *invocation) {
    for (int i = 0; i < invocation->fetched_count; i++) {
        repeats_fetched(invocation->fetched[i], true);
    }
    invocation->fetched_count = 0;
}

void invocation_end(struct invocation *invocation, enum outcome outcome) {
    const int64_t end = ledger_time(), spent = end - invocation->start - invocation->hash_ns;
    invocation_is_under_way();
    invocation_fetched(invocation);
    current = invocation->outer;
    thread_id = thread_id ? thread_id : syscall(SYS_gettid);
    struct ledger *ledger = ledger_lock();
    struct site *site = invocation->site;
    phase_leave(ledger, CALLING);
    const int64_t start_up = ledger->phases.ns[STARTING] - invocation->earlier_start_up_ns;
    site->host_ns += larger(spent - start_up, 0);
    site->sets_teams |= invocation->sets_teams;
    site->sets_threads |= invocation->sets_threads;
    ledger->open_calls--;
    site->open_calls--;
    ledger->message[0] = '\0';
    if (site->construct == TARGET) {
        ledger_work_starts();
        site->on_device += outcome == ON_DEVICE;
        site->on_host += outcome != ON_DEVICE;
    }
    site->why_on_host = outcome == ON_DEVICE ? site->why_on_host : outcome;
    ledger_add_event(
        (struct event){HOST_CALL, site - ledger->sites, thread_id, invocation->start, end});
    ledger_unlock();
}

struct invocation *invocation_current(void) {
    return current;
}

struct site *invocation_site(struct ledger *ledger) {
    return current ? current->site : ledger->sites;
}
