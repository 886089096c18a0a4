#include "tools/trace/record/ledger.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "common/base/launcher.h"
#include "common/base/message.h"

enum { EVENTS_AT_ONCE = 2000, FIRST_STEP_NS = 1000000 };
_Static_assert(MOST_EVENTS % EVENTS_AT_ONCE == 0, "the last events must fit");

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct ledger *ledger;
static bool is_made, keeps_events;
static int64_t started;
static char folder[PATH_BYTES], path[2 * PATH_BYTES]; /* no path if it is only in memory */

int64_t ledger_time(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static void *mapped(int file) {
    const int kind = file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE : MAP_SHARED;
    return mmap(ledger, sizeof *ledger, PROT_READ | PROT_WRITE, kind | (ledger ? MAP_FIXED : 0),
                file, 0);
}

/* A library's constructor may use a device before this one's has run. */
static void read_settings(void) {
    if (!started) {
        const char *named = getenv("OFFBENCH_TRACE_FOLDER");
        snprintf(folder, sizeof folder, "%s", named ? named : "");
        keeps_events = getenv("OFFBENCH_TRACE_EVENTS") != NULL;
        started = ledger_time();
        message_set_program("offbench trace");
    }
}

/* The file is opened anew for each use, since the program may close any descriptor. */
bool ledger_reserve(const void *part, size_t bytes) {
    const int file = path[0] ? open(path, O_RDWR | O_CLOEXEC) : -1;
    const off_t offset = (const char *)part - (const char *)ledger;
    const bool has_room = file >= 0 ? posix_fallocate(file, offset, (off_t)bytes) == 0 : !path[0];
    if (file >= 0) {
        close(file);
    }
    return has_room;
}

static bool map_new_file(void) {
    snprintf(path, sizeof path, "%s/ledger-XXXXXX", folder);
    const int file = mkostemp(path, O_CLOEXEC);
    if (file < 0) {
        return false;
    }
    void *memory = ftruncate(file, sizeof *ledger) == 0 ? mapped(file) : MAP_FAILED;
    close(file);
    ledger = memory == MAP_FAILED ? ledger : memory;
    return memory != MAP_FAILED && ledger_reserve(ledger, offsetof(struct ledger, modules)) &&
           ledger_reserve(ledger->sites, sizeof *ledger->sites);
}

static void make(void) {
    read_settings();
    if (!folder[0] || !map_new_file()) {
        if (folder[0]) {
            say("process %d is not traced: %s can't be written.", getpid(), folder);
        }
        path[0] = '\0';
        void *memory = mapped(-1);
        if (memory == MAP_FAILED) {
            say("there is no memory for a trace.");
            abort();
        }
        ledger = memory;
    }
    ledger->rank = launched_rank();
    ledger->ranks = launched_count();
    ledger->start = ledger->last = started;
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
    if (is_made) {
        mapped(-1);
    }
    is_made = false;
    started = ledger_time();
    ledger_unlock();
}

/* A shell or a launcher only leaves a mark, which shows that the library could be preloaded. */
__attribute__((constructor)) static void on_load(void) {
    const int error = errno;
    read_settings();
    pthread_atfork(before_fork, ledger_unlock, in_child);
    char mark[sizeof path];
    snprintf(mark, sizeof mark, "%s/loaded-%d-of-%d", folder, launched_rank(), launched_count());
    const int file = folder[0] ? open(mark, O_WRONLY | O_CREAT | O_CLOEXEC, 0600) : -1;
    if (file >= 0) {
        close(file);
        if (dlsym(RTLD_DEFAULT, "omp_get_num_devices")) {
            ledger_lock();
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
