#include "tools/trace/record/ledger.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "common/base/launcher.h"
#include "common/base/message.h"
#include "common/device/image_files.h"
#include "tools/trace/record/folder.h"

enum { EVENTS_AT_ONCE = 2000, FIRST_STEP_NS = 1000000 };
_Static_assert(MOST_EVENTS % EVENTS_AT_ONCE == 0, "the last events must fit");

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct ledger *ledger;
static void *mapping; /* it stays in place after a fork, since threads may keep a site's address */
static bool is_made, keeps_events;
static int64_t started;
static char path[2 * PATH_BYTES]; /* empty if it has no file */

int64_t ledger_time(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static void *mapped(int file) {
    const int kind = file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE : MAP_SHARED;
    return mmap(mapping, sizeof *ledger, PROT_READ | PROT_WRITE, kind | (mapping ? MAP_FIXED : 0),
                file, 0);
}

/* A library's constructor may use a device before this one's has run. */
static void read_settings(void) {
    if (!started) {
        keeps_events = getenv("OFFBENCH_TRACE_EVENTS") != NULL;
        started = ledger_time();
        message_set_program("offbench trace");
    }
}

/* The file is opened anew for each use, since the program may close any descriptor. Growing it
 * past the limit on file size would end the program with SIGXFSZ. */
bool ledger_reserve(const void *part, size_t bytes) {
    const size_t offset = (uintptr_t)part - (uintptr_t)ledger;
    struct rlimit limit;
    if (!path[0] || getrlimit(RLIMIT_FSIZE, &limit) != 0 || offset + bytes > limit.rlim_cur) {
        return false;
    }
    const int file = open(path, O_RDWR | O_CLOEXEC);
    const bool has_room = file >= 0 && posix_fallocate(file, (off_t)offset, (off_t)bytes) == 0;
    if (file >= 0) {
        close(file);
    }
    return has_room;
}

static bool map_new_file(void) {
    snprintf(path, sizeof path, "%s/ledger-XXXXXX", folder_path());
    const int file = mkostemp(path, O_CLOEXEC);
    if (file < 0) {
        return false;
    }
    void *memory = mapped(file);
    close(file);
    if (memory == MAP_FAILED) {
        return false;
    }
    ledger = mapping = memory;
    return ledger_reserve(ledger, offsetof(struct ledger, modules)) &&
           ledger_reserve(ledger->sites, sizeof *ledger->sites);
}

/* With no file nothing can be reserved, so nothing lies beyond the first site. */
static void do_without_file(void) {
    static int64_t memory[offsetof(struct ledger, sites[1]) / sizeof(int64_t)];
    if (mapping) {
        mapped(-1);
    }
    path[0] = '\0';
    void *volatile start = memory; /* or the compiler warns that it is not a whole ledger */
    ledger = start;
    memset(memory, 0, offsetof(struct ledger, modules));
    ledger->overflowed = true;
    if (folder_path()[0]) {
        folder_mark_untraced();
    }
}

static void make(void) {
    read_settings();
    if (!folder_path()[0] || !map_new_file()) {
        do_without_file();
    }
    ledger->rank = launched_rank();
    ledger->ranks = launched_count();
    ledger->start = ledger->last = ledger->phases.since = started;
    ledger->site_count = 1;
    ledger->sites[0].module = ledger->sites[0].device = -1;
    gethostname(ledger->host, sizeof ledger->host - 1);
    if (readlink("/proc/self/exe", ledger->program, sizeof ledger->program - 1) < 0) {
        snprintf(ledger->program, sizeof ledger->program, "%s", program_invocation_name);
    }
    ledger->pid = getpid(); /* last, since it marks the ledger as whole */
    is_made = true;
}

struct ledger *ledger_lock(void) {
    pthread_mutex_lock(&lock);
    if (!is_made) {
        make();
    }
    return ledger;
}

void ledger_unlock(void) {
    pthread_mutex_unlock(&lock);
}

static void on_exit_call(void) {
    if (is_made) {
        ledger->work_end = ledger_time();
        image_files_remove();
    }
}

/* The handler is set late, so that it runs before the runtimes take their devices down. */
void ledger_work_starts(void) {
    if (!ledger->work_start) {
        ledger->work_start = ledger_time();
        atexit(on_exit_call);
    }
}

void ledger_add_event(struct event event) {
    ledger->last = larger(ledger->last, event.end);
    if (!keeps_events) {
        return;
    }
    struct event *next = ledger->events + ledger->event_count;
    if (ledger->lost_events || ledger->event_count == MOST_EVENTS ||
        (ledger->event_count % EVENTS_AT_ONCE == 0 &&
         !ledger_reserve(next, EVENTS_AT_ONCE * sizeof *next))) {
        ledger->lost_events++;
        return;
    }
    *next = event;
    ledger->event_count++;
}

void curve_add(struct curve *curve, int64_t bytes) {
    const int64_t age = larger(ledger_time() - ledger->start, 0);
    curve->step = curve->step ? curve->step : FIRST_STEP_NS;
    for (; age / curve->step >= CURVE_POINTS; curve->step *= 2) {
        for (int64_t i = 0; i < curve->count; i += 2) {
            const int64_t second = i + 1 < curve->count ? curve->points[i + 1] : curve->now;
            curve->points[i / 2] = larger(curve->points[i], second);
        }
        curve->count = (curve->count + 1) / 2;
    }
    while (curve->count <= age / curve->step) {
        curve->points[curve->count++] = curve->now;
    }
    curve->now += bytes;
    curve->points[curve->count - 1] = larger(curve->points[curve->count - 1], curve->now);
}

static void before_fork(void) {
    pthread_mutex_lock(&lock);
}

/* The child must not write to its parent's file. */
static void in_child(void) {
    if (mapping) {
        mapped(-1);
    }
    is_made = false;
    started = ledger_time();
    ledger_unlock();
}

__attribute__((constructor)) static void on_load(void) {
    const int error = errno;
    read_settings();
    pthread_atfork(before_fork, ledger_unlock, in_child);
    if (folder_path()[0]) {
        folder_mark_loaded();
        if (dlsym(RTLD_DEFAULT, "omp_get_num_devices")) {
            const bool has_libomp = dlsym(RTLD_DEFAULT, "__kmpc_global_thread_num") != NULL;
            ledger_lock()->has_libomp = has_libomp;
            ledger_unlock();
        }
        dlerror();
    }
    errno = error;
}

__attribute__((destructor)) static void on_unload(void) {
    if (is_made) {
        ledger->last = ledger_time();
        ledger->has_exited = true;
    }
}
