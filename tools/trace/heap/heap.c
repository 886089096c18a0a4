#include "tools/trace/heap/heap.h"

#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <search.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/base/integers.h"

#define EXPORTED __attribute__((visibility("default")))
#define OF_THREAD _Thread_local __attribute__((tls_model("initial-exec"))) /* with no malloc */

enum { ALIGNMENT = 16, LEAST_BEFORE = 256, LEAST_CLOSED = 1 << 20, MOST_CLOSED = 1 << 30 };
enum { MOST_FENCED = 20000 }; /* Each takes two of the 65,530 mappings that Linux allows. */

static struct {
    __typeof__(malloc) *malloc;
    __typeof__(calloc) *calloc;
    __typeof__(realloc) *realloc;
    __typeof__(posix_memalign) *posix_memalign;
    __typeof__(aligned_alloc) *aligned_alloc, *memalign;
    __typeof__(free) *free;
} next;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree;
static _Atomic int fenced_count;
static OF_THREAD bool is_inside; /* The tree's own nodes, and dlsym's, are not recorded. */
static OF_THREAD bool is_for_runtime;
static OF_THREAD struct allocation expected;

static bool find(const void *address, size_t bytes, struct allocation *found);
static void expect(size_t bytes, enum origin origin);
static void ignore(bool is_ignored);
EXPORTED struct heap offbench_heap = {find, expect, ignore};

static void enter(void) {
    pthread_mutex_lock(&lock);
    is_inside = true;
}

static void leave(void) {
    is_inside = false;
    pthread_mutex_unlock(&lock);
}

/* An old dlsym allocates, and gets by if that fails. */
static bool has_next(void) {
    if (!next.free && !is_inside) {
        is_inside = true;
        next.malloc = dlsym(RTLD_NEXT, "malloc");
        next.calloc = dlsym(RTLD_NEXT, "calloc");
        next.realloc = dlsym(RTLD_NEXT, "realloc");
        next.posix_memalign = dlsym(RTLD_NEXT, "posix_memalign");
        next.aligned_alloc = dlsym(RTLD_NEXT, "aligned_alloc");
        next.memalign = dlsym(RTLD_NEXT, "memalign");
        next.free = dlsym(RTLD_NEXT, "free");
        is_inside = false;
    }
    return next.free != NULL;
}

__attribute__((constructor)) static void on_load(void) {
    pthread_atfork(enter, leave, leave);
}

/* Allocations that overlap are equal. */
static int compare(const void *one, const void *other) {
    const struct allocation *a = one, *b = other;
    const uintptr_t first = (uintptr_t)a->start, second = (uintptr_t)b->start;
    return first + a->bytes <= second ? -1 : second + b->bytes <= first;
}

static struct allocation *overlapping(const void *address, size_t bytes) {
    void **node = (void **)tfind(&(struct allocation){(char *)address, bytes}, &tree, compare);
    return node ? *node : NULL;
}

static bool find(const void *address, size_t bytes, struct allocation *found) {
    enter();
    const struct allocation *it = overlapping(address, 1);
    it = it ? it : overlapping(address, bytes);
    *found = it ? *it : (struct allocation){0};
    leave();
    return it != NULL;
}

static void expect(size_t bytes, enum origin origin) {
    expected = (struct allocation){NULL, bytes, origin};
}

static void ignore(bool is_ignored) {
    is_for_runtime = is_ignored;
}

static void *recorded(struct allocation it) {
    if (it.start && it.bytes && !is_inside && (!is_for_runtime || it.origin != FOR_HOST)) {
        it.origin = it.origin == FOR_HOST && offbench_heap.is_in_kernel ? FOR_DEVICE : it.origin;
        enter();
        struct allocation *copy = next.malloc(sizeof *copy);
        if (copy) {
            *copy = it;
            void **node = (void **)tsearch(copy, &tree, compare);
            next.free(node && *node == copy ? NULL : copy);
        }
        leave();
    }
    return it.start;
}

static struct allocation forgotten(void *memory) {
    struct allocation gone = {memory};
    if (memory && !is_inside) {
        enter();
        struct allocation *it = overlapping(memory, 1);
        if (it) {
            gone = *it;
            tdelete(it, &tree, compare);
            next.free(it);
        }
        leave();
    }
    return gone;
}

/* It ends as near to the closed pages as malloc's alignment allows. */
static struct allocation fenced(size_t bytes) {
    const int64_t page = sysconf(_SC_PAGESIZE);
    const int64_t aligned = divide_up((int64_t)bytes, ALIGNMENT) * ALIGNMENT;
    const size_t open = (size_t)(divide_up(aligned + LEAST_BEFORE, page) * page);
    const size_t closed = (size_t)smaller(larger((int64_t)open, LEAST_CLOSED), MOST_CLOSED);
    char *all = mmap(NULL, open + 2 * closed, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (all == MAP_FAILED) {
        return (struct allocation){0};
    }
    if (mprotect(all + closed, open, PROT_READ | PROT_WRITE) != 0) {
        munmap(all, open + 2 * closed);
        return (struct allocation){0};
    }
    fenced_count++;
    const size_t before = open - (size_t)aligned, after = (size_t)aligned - bytes;
    return (struct allocation){all + closed + before, bytes, FENCED, before, after, closed};
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
EXPORTED void *malloc(size_t bytes) {
    struct allocation it = {NULL, bytes};
    if (expected.origin != FOR_HOST && expected.bytes == bytes && bytes && !is_inside) {
        const bool has_fence = expected.origin == FENCED && fenced_count < MOST_FENCED;
        it = has_fence ? fenced(bytes) : it;
        it = it.start ? it : (struct allocation){NULL, bytes, FOR_DEVICE};
        expected.origin = FOR_HOST;
    }
    it.start = it.start || !has_next() ? it.start : next.malloc(bytes);
    return recorded(it);
}

EXPORTED void free(void *memory) {
    const struct allocation it = forgotten(memory);
    if (it.origin == FENCED) {
        munmap(it.start - it.before - it.closed, it.before + it.bytes + it.after + 2 * it.closed);
        fenced_count--;
    } else if (has_next()) {
        next.free(memory);
    }
}

EXPORTED void *calloc(size_t count, size_t size) {
    return has_next() ? recorded((struct allocation){next.calloc(count, size), count * size})
                      : NULL;
}

EXPORTED void *realloc(void *memory, size_t bytes) {
    const struct allocation old = forgotten(memory);
    char *moved = has_next() ? next.realloc(memory, bytes) : NULL;
    recorded(moved || !bytes ? (struct allocation){moved, bytes} : old);
    return moved;
}

EXPORTED int posix_memalign(void **memory, size_t alignment, size_t bytes) {
    has_next();
    const int error = next.posix_memalign(memory, alignment, bytes);
    recorded((struct allocation){error ? NULL : *memory, bytes});
    return error;
}

EXPORTED void *aligned_alloc(size_t alignment, size_t bytes) {
    has_next();
    return recorded((struct allocation){next.aligned_alloc(alignment, bytes), bytes});
}

EXPORTED void *memalign(size_t alignment, size_t bytes) {
    has_next();
    return recorded((struct allocation){next.memalign(alignment, bytes), bytes});
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
