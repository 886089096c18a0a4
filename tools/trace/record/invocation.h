/* One call of a construct, from its hook's start to its end. What happens within is the site's. */
#ifndef TRACE_INVOCATION_H
#define TRACE_INVOCATION_H

#include "tools/trace/record/items.h"
#include "tools/trace/record/ledger.h"
#include "tools/trace/record/repeats.h"

enum { MOST_FETCHED = 64 };

struct place {
    enum construct construct;
    enum runtime runtime;
    int device;
    const void *address; /* a kernel's on the host, or else where the call returns to */
    const char *source;  /* Clang's, a routine's name, or NULL */
};

struct invocation {
    struct site *site;
    struct invocation *outer;
    struct items items;
    int64_t start, hash_ns, earlier_start_up_ns;
    bool is_deferred; /* its work may happen after it ends */
    bool opens_device;
    bool sets_teams, sets_threads;

    /* Copies to the host, whose data is not there before the end. */
    int fetched_count;
    struct copy fetched[MOST_FETCHED];
};

void invocation_begin(struct invocation *invocation, struct place place, bool is_deferred);

/* Its list items, before the runtime sees them. */
void invocation_has_items(struct invocation *invocation, struct items items);

/* For work that is no call of its own, such as the end of a data region. */
void invocation_resume(struct invocation *invocation, struct site *site);

/* The device is open. Until then, the first construct's time is start-up. */
void invocation_is_under_way(void);

/* A copy to the host has begun, and all those that have begun have arrived. */
void invocation_fetching(struct invocation *invocation, struct copy copy);
void invocation_fetched(struct invocation *invocation);

void invocation_end(struct invocation *invocation, enum outcome outcome);

/* This thread's, or NULL. */
struct invocation *invocation_current(void);

/* Its site, or else the one for all that is outside any. Needs the lock. */
struct site *invocation_site(struct ledger *ledger);

#endif
