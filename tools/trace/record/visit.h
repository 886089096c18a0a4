/* One call of a construct, from its hook's start to its end. What happens within is the site's. */
#ifndef TRACE_VISIT_H
#define TRACE_VISIT_H

#include "tools/trace/record/ledger.h"

enum { MOST_FETCHED = 64 };

struct place {
    enum construct construct;
    enum runtime runtime;
    int device;
    const void *address; /* a kernel's on the host, or else where the call returns to */
    const char *source;  /* Clang's, or NULL */
};

struct visit {
    struct site *site;
    struct visit *outer;
    int64_t start, hash_ns;
    bool is_deferred; /* its work may happen after it ends */

    /* Copies to the host, whose data is not there before the end. */
    int fetched_count;
    struct fetched {
        int device;
        const void *data;
        size_t bytes;
    } fetched[MOST_FETCHED];
};

void visit_begin(struct visit *visit, struct place place, bool is_deferred);

/* For the end of a data region, which is no call of its own. */
void visit_resume(struct visit *visit, struct site *site);

void visit_end(struct visit *visit, enum outcome outcome);

/* This thread's, or NULL. */
struct visit *visit_current(void);

/* Its site, or else the one for all that is outside any. Needs the lock. */
struct site *visit_site(struct ledger *ledger);

#endif
