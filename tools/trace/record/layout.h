/* The ledger: a file that a traced process maps and keeps up to date, so that it outlives a crash.
 *
 * harness/offbench/trace/records/layout.py repeats these structs, and a test holds it to them.
 * Times are nanoseconds of CLOCK_REALTIME. The file ends after the last entry that is in use.
 */
#ifndef TRACE_LAYOUT_H
#define TRACE_LAYOUT_H

#include <stdint.h>

enum { MOST_SITES = 16384, MOST_KERNELS = 8192, MOST_MODULES = 256, MOST_EVENTS = 500000 };
enum { MOST_SUSPECTS = 8192, MOST_ARRAYS = 8192, MOST_DEVICES = 32, CURVE_POINTS = 128 };
enum { SHORT_NAME_BYTES = 96, NAME_BYTES = 512, PATH_BYTES = 4096 };

enum { FORK_KINDS = 3 };

enum construct {
    OUTSIDE,
    TARGET,
    DATA,
    DATA_END,
    UPDATE,
    ALLOCATION,
    MEMCPY,
    HOST_TEAMS, /* from here on, Clang's forks on the host, of which only the calls are counted */
    HOST_PARALLEL,
    HOST_SERIAL
};
enum runtime { NO_RUNTIME, LLVM, GOMP };
enum outcome { ON_DEVICE, IF_CLAUSE, NO_DEVICES, NO_SUCH_DEVICE, NO_KERNEL, NOT_ASKED, NOT_BUILT };
enum tracing { CUDA_UNUSED, CUPTI_FAILED, CUPTI_TRACES };
enum basis { NO_READING, OF_PROCESS, OF_CARD };
enum event_kind { HOST_CALL, GPU_KERNEL, COPY_IN, COPY_OUT };
enum phase { HASHING, STARTING, CALLING, WAITING, PHASES }; /* calling a runtime or the driver */

/* A landmark is a site's index, or minus one less a kernel's. 0 is the start of the process. */
struct phases {
    int64_t ns[PHASES], open[PHASES], since;
    int64_t is_in_init;       /* CUPTI shows no end of cuInit, so the next change marks it */
    int64_t gap_ns, landmark; /* the host's own work since the last landmark */
};

/* The host's own work just before a construct or a kernel. */
struct gap {
    int64_t ns, longest_ns;
    int64_t after; /* the landmark at which the longest began */
};

/* Bytes over time. A point has the most in its step, and steps double as the process lives on. */
struct curve {
    int64_t step, count, now;
    int64_t points[CURVE_POINTS];
};

/* A construct in the program, on one OpenMP device. Site 0 takes what lies outside any. */
struct site {
    int64_t construct, runtime, device;
    int64_t address, module, offset; /* `offset` is the address as the module's file has it */
    char source[NAME_BYTES];         /* Clang's ";file;function;line;column;;", or a routine */
    int64_t calls, deferred, on_device, on_host, why_on_host, host_ns;
    int64_t open_calls, sets_teams, sets_threads;
    int64_t has_ompt, bytes_in, bytes_out, transfer_ns;                  /* of the program's data */
    int64_t copied_in, copied_out, copy_ns, pageable_bytes, pageable_ns; /* by CUPTI */
    int64_t sent_bytes, sending_ns; /* the host's time in the driver's copies to the device */
    int64_t repeats, repeated_bytes;
    int64_t returned_bytes;        /* of the repeated bytes, those that had just been fetched */
    int64_t echoed_bytes;          /* and those that came back just as they were sent */
    int64_t doubts, doubted_bytes; /* sent again, where the device's copy was not readable */
    int64_t unread_fetches;        /* whose data came after the call had returned */
    int64_t small_copies, small_bytes, small_ns; /* those that followed many others */
    int64_t unnamed_arrays;
    int64_t live_bytes, live_blocks, peak_bytes, peak_blocks; /* of the memory taken here */
    int64_t rises;                 /* how often peak_blocks rose, with a kernel in between */
    int64_t first_rise, last_rise; /* the ledger's kernel_calls at those rises */
    int64_t revived;               /* blocks that were used again, several rises later */
    struct gap gap;
};

/* An array that one site copies. Its copies are compared with what their destination held. A
 * patched one differed in a few places. */
struct array {
    int64_t site, key, bytes;
    int64_t bytes_in, bytes_out; /* only where it has a name */
    int64_t changed_sends, patched_sends, patched_bytes, repeated_bytes;
    int64_t changed_fetches, patched_fetches, same_fetches, needless_bytes;
    char name[SHORT_NAME_BYTES];
};

/* A kernel on one GPU. The geometry is that of its longest launch. */
struct kernel {
    int64_t hash, gpu, site, launches, stack_bytes;
    int64_t timed, device_ns, longest_ns, blocks, block_threads, registers;
    struct gap gap; /* if no construct launched it */
    char name[NAME_BYTES];
};

struct module {
    char path[PATH_BYTES];
    int64_t forks[FORK_KINDS]; /* its runtime's functions, where that is not in the global scope */
};

struct traced_device { /* by OpenMP's number */
    int64_t gpu;       /* CUDA's ordinal plus one, once that is known */
    struct curve mapped;
};

struct memory {
    int64_t reserved;            /* by the driver, for threads' private data beyond its default */
    int64_t allocated;           /* by cuMemAlloc */
    int64_t warp_stacks, mapped; /* parts of that */
};

struct traced_gpu { /* by CUDA's ordinal */
    int64_t opened, is_open, launches;
    int64_t multiprocessors, resident_threads, total_bytes;
    int64_t basis, context_bytes;
    char name[NAME_BYTES];
    char uuid[NAME_BYTES];
    struct memory now, peak;
    struct curve held; /* without the context */
};

struct card { /* of the node, before this process opened any */
    int64_t used_bytes, processes;
    char uuid[SHORT_NAME_BYTES];
};

struct event {
    int64_t kind;
    int64_t subject; /* the index of a site or a kernel */
    int64_t lane;    /* a thread or a stream */
    int64_t start, end, gpu, bytes;
};

/* The last list item that a runtime may have refused. Without `other_site`, it was absent. */
struct mismatch {
    int64_t site, call, bytes;
    int64_t other_site, other_bytes,
        offset; /* of the block that it overlaps, and its start there */
    char name[SHORT_NAME_BYTES];
};

/* What follows is for the extra runs of `trace --check`. */

enum sort {
    OF_ARRAY, /* whatever one item of one construct maps */
    OF_DECLARED,
    OF_SECTION,        /* one that is longer than its allocation */
    OF_STATIC_SECTION, /* the longest that an item had of static data */
    OF_ARGUMENT,       /* a kernel's pointer to the host's memory */
    OF_MEMBER,         /* such a pointer in an array or in private data */
    OF_PRIVATE,
    OF_VALUE /* a variable that is firstprivate by default */
};

enum probe {
    SUPPLY_DEVICE = 1, /* with the host's changes, before each kernel */
    SUPPLY_HOST = 2,   /* with the device's changes, after each kernel */
    ALLOW_RESETS = 4,  /* take back what was supplied, if the host only sends it again */
    UNDO_HOST = 8,     /* take back the host's changes, before each kernel */
    POISON = 16,
    POISON_GUARDS = 32,
    TRAP = 64,
    DECOY = 128
};

/* Something that may be at fault, and what was seen of it. Where is a site, or 0 for nowhere. */
struct suspect {
    int64_t key, sort, site, bytes;
    int64_t allocated;      /* on the host, for a section or where a pointer leads */
    int64_t offset;         /* of a section there or in its file, of an overrun, or of a member */
    int64_t holder, target; /* the keys of a member's struct, and of what a pointer leads to */
    int64_t sends, fetches, fetched_hash, unset_bytes, is_shared, was_reset;
    /* The rest say where. */
    int64_t first_kernel, last_kernel, overrun;
    int64_t left_unset, fetched_unset, first_fetch;
    int64_t lacked_change, idle_to;      /* a kernel, and a `to` that had copied nothing */
    int64_t changed, idle_from, dropped; /* a kernel, such a `from`, and a release with no copy */
    char name[SHORT_NAME_BYTES];
};

struct check_counts {
    int64_t calls, has_heap, suspect_count, lost_suspects;
    int64_t skipped_kernels, unguarded_blocks, unread_guards;
};

struct ledger {
    int64_t pid, rank, ranks, start, last, has_exited;
    int64_t work_start, work_end; /* the end of start-up, and the call of exit */
    int64_t tracing, has_libomp, has_other_vendor, lost_records, overflowed;
    int64_t kernel_calls, launches, open_calls, deferred_calls, deferred_gomp_calls;
    int64_t site_count, kernel_count, module_count, event_count, lost_events;
    int64_t array_count, lost_arrays;
    struct phases phases;
    struct mismatch mismatch;
    struct check_counts check;
    char message[PATH_BYTES]; /* a runtime's, since a construct last ended */
    char host[NAME_BYTES];
    char cupti_problem[NAME_BYTES];
    char program[PATH_BYTES];
    struct traced_device devices[MOST_DEVICES];
    struct traced_gpu gpus[MOST_DEVICES];
    struct card cards[MOST_DEVICES];
    struct module modules[MOST_MODULES];
    struct array arrays[MOST_ARRAYS];
    struct site sites[MOST_SITES];
    struct kernel kernels[MOST_KERNELS];
    struct suspect suspects[MOST_SUSPECTS];
    struct event events[MOST_EVENTS];
};

#endif
