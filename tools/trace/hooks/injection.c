/* Starts CUPTI when the driver starts, and takes its records of what the GPUs did. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "tools/trace/hooks/driver_calls.h"
#include "tools/trace/hooks/originals.h"
#include "tools/trace/record/gpus.h"
#include "tools/trace/record/phases.h"

enum { TO_DEVICE = 1, TO_HOST = 2 }; /* CUpti_ActivityMemcpyKind */
enum { PAGEABLE = 1 };               /* a CUpti_ActivityMemoryKind */
enum { LARGE_COPY_BYTES = 1 << 20, FLUSH_NS = 200000000 };

static const struct cupti *cupti;
static pid_t owner; /* CUDA does not outlive a fork */
static pthread_mutex_t flushing = PTHREAD_MUTEX_INITIALIZER;
static bool has_ended;
static _Atomic int64_t clock_offset; /* from CUPTI's clock to the ledger's */

/* They are the same clock, except under WSL, where CUPTI's is CLOCK_MONOTONIC_RAW. */
static void compare_clocks(void) {
    uint64_t theirs = 0;
    const int64_t before = ledger_time();
    if (cupti->time && cupti->time(&theirs) == CUPTI_OK) {
        const int64_t after = ledger_time(), converted = (int64_t)theirs + clock_offset;
        clock_offset += larger(before - converted, 0) - larger(converted - after, 0);
    }
}

static int64_t time_of(uint64_t timestamp) {
    return (int64_t)timestamp + clock_offset;
}

static void note_kernel(struct ledger *ledger, const struct kernel_record *record) {
    struct kernel *kernel = driver_calls_kernel(ledger, record);
    const int64_t spent = (int64_t)(record->end - record->start);
    if (!kernel || !record->start || spent < 0) {
        ledger->lost_records = true;
        return;
    }
    kernel->timed++;
    kernel->device_ns += spent;
    if (spent >= kernel->longest_ns) {
        kernel->longest_ns = spent;
        kernel->blocks = (int64_t)record->grid[0] * record->grid[1] * record->grid[2];
        kernel->block_threads = (int64_t)record->block[0] * record->block[1] * record->block[2];
        kernel->registers = record->registers;
    }
    ledger_add_event((struct event){GPU_KERNEL, kernel - ledger->kernels, record->stream,
                                    time_of(record->start), time_of(record->end), record->device});
}

static void note_copy(struct ledger *ledger, const struct copy_record *record) {
    const int64_t spent = (int64_t)(record->end - record->start), bytes = (int64_t)record->bytes;
    const bool is_in = record->direction == TO_DEVICE;
    struct site *site = driver_calls_site(ledger, record->correlation, !is_in);
    if (!site || (!is_in && record->direction != TO_HOST)) {
        return;
    }
    *(is_in ? &site->copied_in : &site->copied_out) += bytes;
    if (!record->start || spent < 0) {
        ledger->lost_records = true;
        return;
    }
    site->copy_ns += spent;
    if (bytes >= LARGE_COPY_BYTES && (is_in ? record->source : record->destination) == PAGEABLE) {
        site->pageable_bytes += bytes;
        site->pageable_ns += spent;
    }
    ledger_add_event((struct event){is_in ? COPY_IN : COPY_OUT, site - ledger->sites,
                                    record->stream, time_of(record->start), time_of(record->end),
                                    record->device, bytes});
}

static void note_record(const void *record) {
    struct ledger *ledger = ledger_lock();
    const uint32_t kind = record ? *(const uint32_t *)record : 0;
    ledger->lost_records |= !record;
    if (kind == CUPTI_KERNEL) {
        note_kernel(ledger, record);
    } else if (kind == CUPTI_COPY) {
        note_copy(ledger, record);
    }
    ledger_unlock();
}

static bool flush(bool is_last) {
    pthread_mutex_lock(&flushing);
    const bool goes_on = !has_ended;
    if (goes_on) {
        gpus_read();
        compare_clocks();
        cupti->flush(is_last ? CUPTI_FLUSH_FORCED : 0);
    }
    has_ended |= is_last;
    pthread_mutex_unlock(&flushing);
    return goes_on;
}

/* So that a crash loses only the last moment's records. */
static void *keep_flushing(void *unused) {
    do {
        nanosleep(&(struct timespec){.tv_nsec = FLUSH_NS}, NULL);
    } while (flush(false));
    return unused;
}

static void at_end(void) {
    if (getpid() == owner) {
        flush(true);
    }
}

static void start_flushing(void) {
    sigset_t all, before;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (pthread_create(&thread, NULL, keep_flushing, NULL) == 0) {
        pthread_detach(thread);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    owner = getpid();
    atexit(at_end);
}

/* cuInit calls this in the library that CUDA_INJECTION64_PATH names. Kernels are traced in the way
 * that lets them overlap. */
HOOK int InitializeInjection(void) {
    static _Atomic int calls;
    if (calls++) {
        return 1;
    }
    struct ledger *ledger = ledger_lock();
    ledger->tracing = CUPTI_FAILED;
    phase_enter(ledger, STARTING);
    ledger_unlock();
    cupti = cupti_subscribe(driver_calls_handle, note_record);
    int error = CUPTI_OK;
    if (cupti) {
        gpus_start();
        error = driver_calls_enable(cupti);
        error = error ? error : cupti->enable(CUPTI_KERNEL);
        error = error ? error : cupti->enable(CUPTI_COPY);
        compare_clocks();
        start_flushing();
    }
    const char *problem = cupti && !error ? "" : cupti_problem(error);
    phase_leave(ledger_lock(), STARTING);
    ledger->phases.is_in_init = cupti && !error;
    ledger->tracing = cupti && !error ? CUPTI_TRACES : CUPTI_FAILED;
    snprintf(ledger->cupti_problem, sizeof ledger->cupti_problem, "%s", problem);
    ledger_unlock();
    return 1;
}
