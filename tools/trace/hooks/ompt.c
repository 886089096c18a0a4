/* LLVM's runtime tells a tool of each allocation and copy, on any kind of device. */
#include <stdlib.h>

#include "tools/trace/check/check.h"
#include "tools/trace/hooks/originals.h"
#include "tools/trace/record/data.h"
#include "tools/trace/record/folder.h"
#include "tools/trace/record/invocation.h"
#include "tools/trace/record/phases.h"
#include "tools/trace/record/small_copies.h"

/* From the OpenMP specification, since GCC ships no omp-tools.h. */
enum { SYNC_WAIT = 16, TASKWAIT = 5, TASKGROUP = 6 };
enum { TARGET_EMI = 33, DATA_OP_EMI = 34, SCOPE_BEGIN = 1, SET_ALWAYS = 5 };
enum { ALLOCATE = 1, TO_DEVICE = 2, FROM_DEVICE = 3, DELETE = 4, ASYNCHRONOUS = 16 };

typedef void any_function(void);
typedef any_function *function_lookup(const char *name);

struct tool {
    int (*initialise)(function_lookup *lookup, int host_device, void *data);
    void (*finalise)(void *data);
    uint64_t data;
};

/* omp_target_memcpy may copy between two devices, so its hook counts its bytes. */
static void copy_begins(struct invocation *invocation, bool is_sent, struct copy copy) {
    if (invocation->site->construct != MEMCPY) {
        (is_sent ? data_sent : data_fetched)(copy.on_host, copy.bytes);
    }
    data_used(copy.device, &copy.on_device, 1);
    check_note(is_sent ? DATA_SENT : DATA_FETCHED, copy.on_host, copy.on_device, copy.bytes);
    small_copies_note(copy.bytes, is_sent);
    if (is_sent) {
        repeats_sending(copy, true);
    } else {
        repeats_fetching(copy);
        invocation_fetching(invocation, copy);
    }
}

/* An asynchronous omp_target_memcpy is done later, by another thread, outside any call. */
static void on_copy(int endpoint, bool is_sent, struct copy copy) {
    static _Thread_local struct invocation deferred;
    static _Thread_local int64_t start;
    if (endpoint == SCOPE_BEGIN) {
        if (!invocation_current()) {
            struct site *outside = ledger_lock()->sites;
            ledger_unlock();
            invocation_resume(&deferred, outside);
            deferred.is_deferred = true;
        }
        copy_begins(invocation_current(), is_sent, copy);
        start = ledger_time();
        return;
    }
    invocation_site(ledger_lock())->transfer_ns += ledger_time() - start;
    ledger_unlock();
    if (invocation_current() == &deferred) {
        invocation_end(&deferred, ON_DEVICE);
    }
}

/* The runtime frees a block only when its copies are over. For `nowait` that may be long after the
 * construct's call, in __tgt_target_nowait_query. */
static void on_release(int device, const void *address) {
    check_note(DATA_RELEASED, data_alias(device, address), NULL, 1);
    const size_t bytes = data_released(device, address);
    if (bytes && invocation_current()) {
        invocation_fetched(invocation_current());
    }
    repeats_releasing(device, address, bytes, true);
}

static void on_operation(int endpoint, void *task, void *target, void *id, int operation,
                         void *from, int from_device, void *to, int to_device, size_t bytes,
                         const void *caller) {
    (void)task, (void)target, (void)id, (void)caller;
    const struct invocation *invocation = invocation_current();
    const int kind = operation & ~ASYNCHRONOUS;
    if (check_is_looking() && (kind == TO_DEVICE || kind == FROM_DEVICE)) {
        return;
    }
    if (kind == TO_DEVICE) {
        on_copy(endpoint, true, (struct copy){to_device, from, to, bytes});
    } else if (kind == FROM_DEVICE) {
        on_copy(endpoint, false, (struct copy){from_device, to, from, bytes});
    } else if (kind == DELETE && endpoint == SCOPE_BEGIN) {
        on_release(from_device, from);
    } else if (kind == ALLOCATE) {
        check_allocating(endpoint == SCOPE_BEGIN ? bytes : 0);
        if (endpoint != SCOPE_BEGIN && to && invocation &&
            invocation->site->construct != ALLOCATION) {
            data_mapped(to_device, to, from, bytes);
            check_note(DATA_MAPPED, from, to, bytes);
        }
    }
}

/* libomp accepts these callbacks even where libomptarget will never call them. */
static void on_construct(int kind, int endpoint, int device, void *task, void *target_task,
                         void *target, const void *caller) {
    (void)kind, (void)device, (void)task, (void)target_task, (void)target, (void)caller;
    if (endpoint == SCOPE_BEGIN) {
        invocation_site(ledger_lock())->has_ompt = true;
        ledger_unlock();
        invocation_is_under_way();
    }
}

static void on_wait(int kind, int endpoint, void *parallel, void *task, const void *caller) {
    (void)parallel, (void)task, (void)caller;
    if (kind == TASKWAIT || kind == TASKGROUP) {
        (endpoint == SCOPE_BEGIN ? phase_enter : phase_leave)(ledger_lock(), WAITING);
        ledger_unlock();
    }
}

static int initialise(function_lookup *lookup, int host_device, void *data) {
    (void)host_device, (void)data;
    int (*set)(int, any_function *) = (int (*)(int, any_function *))lookup("ompt_set_callback");
    if (set) {
        set(SYNC_WAIT, (any_function *)on_wait);
    }
    return set && set(DATA_OP_EMI, (any_function *)on_operation) == SET_ALWAYS &&
           set(TARGET_EMI, (any_function *)on_construct) == SET_ALWAYS;
}

static void finalise(void *data) {
    (void)data;
}

/* A runtime takes one tool, and the user's own comes first. */
HOOK struct tool *ompt_start_tool(unsigned version, const char *runtime) {
    (void)version, (void)runtime;
    static struct tool tool = {initialise, finalise};
    return !folder_is_given() || getenv("OMP_TOOL_LIBRARIES") ? NULL : &tool;
}
