#include "tools/trace/record/invocation.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "tools/trace/record/sites.h"

static _Thread_local struct invocation *current;
static _Thread_local long thread_id;

static void enter(struct invocation *invocation, struct site *site) {
    invocation->site = site;
    invocation->outer = current;
    invocation->hash_ns = invocation->fetched_count = 0;
    invocation->is_deferred = false;
    invocation->start = ledger_time();
    current = invocation;
}

void invocation_resume(struct invocation *invocation, struct site *site) {
    ledger_lock()->open_calls++;
    ledger_unlock();
    enter(invocation, site);
}

void invocation_begin(struct invocation *invocation, struct place place, bool is_deferred) {
    struct site *site = site_at(place);
    struct ledger *ledger = ledger_lock();
    site->calls++;
    site->deferred += is_deferred;
    ledger->kernel_calls += place.construct == TARGET;
    ledger->deferred_gomp_calls += is_deferred && place.runtime == GOMP;
    ledger->open_calls++;
    ledger_unlock();
    if (place.construct == TARGET) {
        repeats_expect_writes();
    }
    enter(invocation, site);
    invocation->is_deferred = is_deferred;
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
    invocation_fetched(invocation);
    current = invocation->outer;
    thread_id = thread_id ? thread_id : syscall(SYS_gettid);
    struct ledger *ledger = ledger_lock();
    struct site *site = invocation->site;
    site->host_ns += spent;
    ledger->open_calls--;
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
