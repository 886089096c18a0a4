#include "tools/trace/check/check.h"

#include <pthread.h>
#include <stdlib.h>

#include "tools/trace/check/events.h"
#include "tools/trace/check/faults.h"
#include "tools/trace/record/contents.h"
#include "tools/trace/record/ledger.h"

enum { FIRST_CALLS = 2 }; /* of each region, which are always looked at */
enum { SCALAR_BYTES = 32 };
enum { FREE_NS = 300 * 1000000 }; /* of looking, for each unit of the allowance */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local const struct checked_call *call;
static _Thread_local bool is_mapping; /* the runtime works on the program's data, and not for us */
static _Thread_local int depth;       /* an emulated kernel may meet a construct of its own */

/* The kernel that is under way. */
static struct {
    int64_t number, site;
    bool is_looked_at, may_reach_any;
    struct mirror *reached;
    const char **replaced;
} kernel;
static int64_t looking_ns, settling_ns; /* Neither is the program's own time. */

bool check_is_on(void) {
    return plan_is_given() && !depth;
}

bool check_is_looking(void) {
    return depth && !is_mapping;
}

bool check_is_mapping(void) {
    return is_mapping;
}

/* A scalar is mapped as often as its kernel runs, and guards would take longer than that kernel. */
bool check_wants_guards(size_t bytes) {
    return bytes > SCALAR_BYTES || call->site->calls <= FIRST_CALLS;
}

void check_note(enum data_event event, const void *on_host, const void *on_device, size_t bytes) {
    if (is_mapping) {
        events_add(event, on_host, on_device, bytes);
    }
}

static void settle(void) {
    const int64_t start = ledger_time();
    is_mapping = false;
    events_settle(call);
    settling_ns += ledger_time() - start;
}

static struct mirror *mirror_of(struct item item) {
    const bool is_mapped = item.kind == ITEM_DATA || item.kind == ITEM_POINTER;
    return is_mapped ? mirror_overlapping((int)call->site->device, item.start, 1) : NULL;
}

static bool is_plain(struct item item) {
    return item.kind == ITEM_DATA && !item.always && !item.is_implicit;
}

static void read_all_guards(void) {
    const bool has_unread = ledger_lock()->check.unread_guards > 0;
    ledger_unlock();
    struct mirror *it;
    for (size_t i = 0; has_unread && (it = mirror_number(i)); i++) {
        guards_read(it);
    }
}

/* An emulated kernel's allocations are the device's. It runs on this thread and on others. */
static void tell_heap(bool is_in_construct, bool is_in_kernel) {
    const bool is_emulated = ledger_lock()->launches == 0;
    ledger_unlock();
    if (plan_heap()) {
        plan_heap()->ignore(is_in_construct && !(is_in_kernel && is_emulated));
        plan_heap()->is_in_kernel = is_in_kernel && is_emulated;
    }
}

void check_begin(const struct checked_call *given) {
    pthread_mutex_lock(&lock);
    call = given;
    depth++;
    tell_heap(true, false);
    struct ledger *ledger = ledger_lock();
    ledger->check.calls++;
    ledger->check.has_heap = plan_heap() != NULL;
    ledger_unlock();
    events_find_declared(call);
    const int64_t construct = call->site->construct;
    const bool maps = construct == TARGET || construct == DATA;
    for (size_t i = 0; i < call->items.count; i++) {
        const struct item item = item_at(call->items, i);
        struct mirror *mirror = mirror_of(item);
        if (item.kind == ITEM_DATA && (maps ? !mirror : item.to || item.from)) {
            section_compare(call, i);
        }
        if (mirror && maps && item.to && is_plain(item)) {
            mirror->idle_to = site_index(call->site);
        }
    }
    if (construct == DATA_END || (construct == DATA && !call->items.count)) { /* GCC's end */
        read_all_guards();
    }
    is_mapping = true;
}

void check_end(void) {
    settle();
    for (size_t i = 0; call->site->construct != UPDATE && i < call->items.count; i++) {
        const struct item item = item_at(call->items, i);
        const struct mirror *mirror = mirror_of(item);
        if (mirror && mirror->was_supplied && item.from && is_plain(item)) {
            mirror->suspect->idle_from = site_index(call->site);
        }
    }
    tell_heap(false, false);
    depth--;
    pthread_mutex_unlock(&lock);
}

/* The program may have freed the host's side, and GCC releases a struct's members together. */
static bool is_alive(const struct mirror *it) {
    return it->routines->is_present(it->host, it->device) &&
           contents_are_readable(it->host, it->bytes);
}

static void reach(struct mirror *it, struct mirror ***end) {
    if (it && it->reached_in != kernel.number && (!kernel.is_looked_at || is_alive(it))) {
        it->reached_in = kernel.number;
        it->next = NULL;
        **end = it;
        *end = &it->next;
    }
}

/* A pointer may stand before its section, in the same allocation. */
static void reach_through(const struct mirror *holder, struct mirror ***end) {
    for (size_t i = 0; i < word_count(holder); i++) {
        const char *pointer = (const char *)host_word(holder, i); // NOLINT(*-int-to-ptr)
        struct mirror *it = mirror_overlapping(holder->device, pointer, 1);
        struct allocation whole;
        if (!it && is_address(holder, (uintptr_t)pointer) && plan_heap() &&
            plan_heap()->find(pointer, 1, &whole)) {
            it = mirror_overlapping(holder->device, whole.start, whole.bytes);
        }
        reach(it, end);
    }
}

/* Lists the blocks that the kernel is given, those that are declared, and what they point to. A
 * device's pointer may lead to any other. */
static void find_reached(void) {
    struct mirror **end = &kernel.reached, *it;
    for (size_t i = 0; i < call->items.count; i++) {
        const struct item item = item_at(call->items, i);
        const bool is_passed = item.kind == ITEM_VALUE || item.kind == ITEM_POINTER;
        it = mirror_of(item);
        reach(it, &end);
        kernel.may_reach_any |= kernel.replaced[i] != NULL;
        kernel.may_reach_any |=
            is_passed && !it && is_address(&(struct mirror){0}, (uintptr_t)item.start);
    }
    for (size_t i = 0; kernel.is_looked_at && (it = mirror_number(i)); i++) {
        bool is_given = it->suspect->sort == OF_DECLARED;
        for (size_t at = 0; kernel.may_reach_any && at < call->items.count; at++) {
            is_given |=
                (uintptr_t)item_at(call->items, at).start - (uintptr_t)it->there < it->bytes;
        }
        reach(is_given && it->device == call->site->device ? it : NULL, &end);
    }
    for (it = kernel.reached; it; it = it->next) {
        it->has_pointers = kernel.is_looked_at ? pointers_are_in(it) : it->has_pointers;
        kernel.may_reach_any |= it->has_pointers;
        if (it->has_pointers && kernel.is_looked_at) {
            reach_through(it, &end);
        }
    }
}

static bool is_due(void) {
    struct ledger *ledger = ledger_lock();
    const int64_t own_ns =
        ledger_time() - larger(ledger->work_start, ledger->start) - looking_ns - settling_ns;
    const bool has_time = (double)looking_ns <= plan_allowance() * (double)(own_ns + FREE_NS);
    const bool looks = has_time || call->site->calls <= FIRST_CALLS;
    ledger->check.skipped_kernels += !looks;
    ledger_unlock();
    return looks;
}

const char *const *check_before_kernel(void) {
    settle();
    const int64_t start = ledger_time();
    kernel = (__typeof__(kernel)){kernel.number + 1, site_index(call->site), is_due()};
    kernel.replaced = (const char **)calloc(call->items.count + 1, sizeof *kernel.replaced);
    if (!kernel.replaced) {
        abort();
    }
    for (size_t i = 0; i < call->items.count; i++) {
        const struct item item = item_at(call->items, i);
        const bool is_copied = item.kind == ITEM_VALUE || item.kind == ITEM_PRIVATE;
        if (is_copied && item.is_implicit && item_name_length(item) && call->site->calls == 1) {
            suspect_at(call->site, OF_VALUE, i, item);
        }
        if (kernel.is_looked_at || item.kind == ITEM_POINTER) {
            pointers_in_argument(call, i, &kernel.replaced[i]);
        }
    }
    find_reached();
    for (struct mirror *it = kernel.reached; it; it = it->next) {
        struct suspect *suspect = it->suspect;
        suspect->first_kernel = suspect->first_kernel ? suspect->first_kernel : kernel.site;
        suspect->last_kernel = kernel.site;
        guards_expect_writes(it);
        if (kernel.is_looked_at) {
            stale_before_kernel(it, kernel.site);
        }
        if (it->has_pointers && kernel.is_looked_at) {
            pointers_replace(it, call);
        }
    }
    looking_ns += ledger_time() - start;
    guards_watch(kernel.site);
    tell_heap(true, true);
    return kernel.replaced;
}

void check_after_kernel(void) {
    tell_heap(true, false);
    guards_stop_watching();
    const int64_t start = ledger_time();
    struct mirror *it;
    pointers_restore(kernel.is_looked_at ? kernel.reached : NULL);
    for (it = kernel.reached; it; it = it->next) {
        if (kernel.is_looked_at || it->suspect->site == kernel.site) {
            guards_read(it);
        }
    }
    for (size_t i = 0; kernel.is_looked_at && (it = mirror_number(i)); i++) {
        if (it->base &&
            (it->reached_in == kernel.number || (kernel.may_reach_any && is_alive(it)))) {
            stale_after_kernel(it, kernel.site);
        }
    }
    if (!kernel.is_looked_at) {
        stale_miss_kernel();
    }
    for (size_t i = 0; i < call->items.count; i++) {
        free(item_at(call->items, i).kind == ITEM_PRIVATE ? (void *)kernel.replaced[i] : NULL);
    }
    free((void *)kernel.replaced);
    looking_ns += ledger_time() - start;
    is_mapping = true;
}
