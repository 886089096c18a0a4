/* What a benchmark declares. The driver does the rest: see measure.c for the order. */
#ifndef COMMON_BENCHMARK_H
#define COMMON_BENCHMARK_H

#include "common/device/regions.h"
#include "common/driver/check.h"
#include "common/driver/options.h"
#include "common/output/results.h"

enum { MOST_METRICS = 32, MOST_TIMINGS = 2 };

struct bench_case;
struct metric;
typedef void any_function(void);

/* A variant's column in the scoreboard, which shows the best of each role. A reference has none. */
enum variant_role {
    ROLE_NONE,
    ROLE_PLAIN,    /* the serial loop under one directive */
    ROLE_STANDARD, /* any rewrite in standard OpenMP */
    ROLE_TUNED,    /* with extensions, such as inline PTX or ompx_bare */
};

/* One way to do a benchmark's work. A table of these ends in {0}. */
struct variant {
    const char *name;
    const char *summary;
    bool on_host; /* always runs on the host, whatever --device says */

    void (*launch)(struct bench_case *c); /* does the work once, and returns when it is done */
    const char *reference; /* "cuBLAS": makes it the mark for the others, under that name */

    /* A kernel for each type, from a file in variants/: see KERNELS. It is like `launch`, unless
     * the benchmark has a `launch` that calls it. */
    any_function *kernels[ELEMENT_COUNT];

    const char *(*obstacle)(const struct bench_case *c); /* why it can't run this case, or NULL */
    const struct metric *metrics;                        /* where they are not the benchmark's */
    const void *detail;                                  /* for the benchmark's own use */
    bool on_all_devices;    /* one case, named or under --device all, and not one for each device */
    const char *control;    /* where it is not the benchmark's; "" for none */
    bool unbound;           /* timed with the host free to move, as under --no-bind */
    enum variant_role role; /* one that is named plain, standard or tuned need not say so */
    bool library;   /* a reference that is a vendor's code, and shares no source with the others */
    bool may_sleep; /* waits for a GPU as the runtime does unasked, and does not poll */
    bool in_cuda;   /* of an application: its kernel is in cuda/, as IN_CUDA declares */
};

enum flag_role {
    FLAG_PLAIN,
    FLAG_IN_PARAMS, /* it changes what is measured, so `params` shows it */
    FLAG_SWEPT,     /* likewise, and it takes a list, with a case for each value */
};

/* A flag of the command line. */
struct flag {
    const char *name;     /* "--dump" */
    const char *argument; /* "DIR", or NULL for a switch */
    const char *help;
    const char **value; /* the driver's own: read the value with case_flag */
    const char *usual;  /* the value where the flag is not given */
    enum flag_role role;
    const char *only_for; /* the one variant that it applies to */
};

/* A size as the benchmark reads it. */
struct size {
    int64_t n;              /* what `n` counts is the benchmark's own affair */
    int64_t m, k;           /* for sizes with more sides */
    struct short_text text; /* the one spelling that the CSV has for it */
};

struct bytes_needed {
    double host, device;
};

/* One variant at one size and type, with one value of each flag, on one device. */
struct bench_case {
    const struct variant *variant;
    struct device device;
    enum element type; /* F64 where the benchmark has no types */
    struct size size;
    int teams, threads; /* as asked for, or 0 to leave them to the runtime */
    uint64_t seed;
    void *data; /* the benchmark's own: `data_size` bytes, zeroed before set_up */

    /* The kernel records this with RECORD_PROOF, once in each launch or more often. */
    struct proof proof;

    int timing;     /* which of the case's timings is under way, from 0 */
    int timings;    /* `plan` may lower it: the later metrics then share the last timing */
    double seconds; /* a launch that times itself puts its seconds here */
    bool stands_by; /* set by an MPI rank that has no part in the case, and so no proof */
    char note[400]; /* for the rows, if they are ok: see case_note */
    char params[160];
    bool is_control;      /* it is set up beside another case, to be sampled in turns with that */
    double least_seconds; /* for a launch, by the device's measured peaks: it gives `of_peak` */

    /* The driver's own. */
    const struct benchmark *benchmark;
    const struct options *options;
    const struct processes *processes;
    const char *given_size;
    const char *flag_values[MOST_FLAGS];
    int ranks;
    struct case_arrays *arrays;
    struct result stop;                   /* UNJUDGED until case_stop */
    struct result outcomes[MOST_TIMINGS]; /* each with its seconds */
    struct result device_time;            /* likewise, for device_us */
    bool timed_a_kernel;
    int launches;      /* since set_up */
    int idle_launches; /* in a row, that left the GPU with nothing more to do */
    struct watched_regions regions;
};

enum metric_kind {
    METRIC_RATE,    /* work a second */
    METRIC_TIME,    /* seconds for a launch or, given `work`, for each of that many things in it */
    METRIC_READING, /* whatever `read` returns */
};

/* A table of these ends in {0}. The first is the main one. */
struct metric {
    const char *name, *unit;
    enum metric_kind kind;
    double scale; /* the work a second, or the seconds, that make one unit: 1e9, 1e-6 */
    double (*work)(const struct bench_case *c); /* of one launch */
    const char *heading;                        /* in the terminal; by default the unit */
    int timing;                                 /* metrics of one timing share their samples */

    /* Called after tear_down, if the case is ok. It may add to the row's note, or skip the row. */
    struct estimate (*read)(const struct bench_case *c, struct result *row);
    bool is_late; /* it needs the case's `device_time`, and has no row without that */
};

/* Rows for that table, given a function that returns the bytes or operations of one launch. */
#define METRIC_GBPS(bytes) {"gbps", "GB/s", METRIC_RATE, 1e9, bytes}
#define METRIC_GFLOPS(operations) {"gflops", "GFLOP/s", METRIC_RATE, 1e9, operations}

/* A variant's `kernels`, where its file in variants/ defines TYPED(name). */
#define KERNELS(name) {(any_function *)name##_f32, (any_function *)name##_f64}

struct ending;

/* A function that is NULL has nothing to do, but `check` is required. */
struct benchmark {
    const char *name, *purpose;
    const char *default_sizes;      /* "1024,4096"; NULL for a benchmark with no --size */
    const char *default_types;      /* "f32,f64"; NULL for one with no --type */
    const struct variant *variants; /* ends in {0} */
    const struct metric *metrics;   /* of each variant that has none of its own */
    size_t data_size;

    /* The most that a case holds at once. A size that won't fit is refused before any case runs. */
    struct bytes_needed (*bytes_needed)(const struct bench_case *c);

    void (*set_up)(struct bench_case *c);

    /* Spoils what earlier launches wrote, so that only the timed ones can pass the check. */
    void (*poison)(struct bench_case *c);

    /* Sees the proof, and may replace it where the timed work has no kernel to record one. */
    struct check (*check)(struct bench_case *c);

    void (*tear_down)(struct bench_case *c); /* follows set_up, even one that stopped the case */

    /* --- Most benchmarks need none of the rest. --- */

    bool takes_geometry;           /* the kernels heed `teams` and `threads` */
    const struct flag *flags;      /* its own, ending in {0}: see case_flag */
    const char *size_help;         /* for --help */
    const char *default_cpu_sizes; /* for the host and emulated devices */

    /* Exits with a usage error unless `text` is a size. By default it is a whole number. */
    struct size (*read_size)(const char *text, enum element type);

    /* Sees each case before any runs, to refuse a flag's value or add to `params`. False leaves the
     * case out. It comes first with a device that has no label, before any is opened. */
    bool (*plan)(struct bench_case *c);

    /* Sees all of them once they are known to fit, before the CSV is replaced. */
    void (*approve)(const struct bench_case *cases, size_t count);

    /* Launches a variant that has no `launch` of its own, usually by calling case_kernel(c). */
    void (*launch)(struct bench_case *c);
    void (*prepare)(struct bench_case *c); /* before each launch, and not timed */

    /* For the trial. Makes launches cover a part of the work, and returns its share of the whole.
     * `scale` goes 1, 2, 4 and on, for about eight times the work each, and ends as INFINITY. */
    double (*shrink)(struct bench_case *c, double scale);

    bool separate_timings; /* each has its own warm-up and its own status */
    bool may_sleep;        /* leaves the runtime's way of waiting for a GPU as it is */

    /* Under offbench_isolated_main: cases follow each other in one process, until one fails. */
    bool shares_processes;

    /* Under offbench_isolated_main: true if it accounts for the death of the case's process. */
    bool (*explain_death)(struct bench_case *c, const struct ending *ending);

    /* Writes the case's rows and its table, in the driver's place. `row` is named and judged. */
    void (*report)(const struct bench_case *c, struct result row, struct results *results);

    /* The variant, such as a library, that is sampled in turns with each other one on a device.
     * Two cases are then set up at once, so they must share nothing that either writes. */
    const char *control;
    const char *rival_control; /* a reference that takes its place in a case where it is faster */
};

/* Reads the command line, measures every case that it names, and returns the exit code. */
int offbench_main(const struct benchmark *benchmark, int argc, char **argv);

/* The case's value of one of the benchmark's flags: as given, else its `usual`, else NULL. */
const char *case_flag(const struct bench_case *c, const char *name);

PRINTF_LIKE(2, 3) void case_param(struct bench_case *c, const char *format, ...); /* key=value */
PRINTF_LIKE(2, 3) void case_note(struct bench_case *c, const char *format, ...);

/* Ends the case with a status other than OK, usually SKIPPED, and the reason. */
PRINTF_LIKE(3, 4) void case_stop(struct bench_case *c, enum status status, const char *format, ...);

static inline bool case_has_stopped(const struct bench_case *c) {
    return c->stop.status != UNJUDGED;
}

static inline any_function *case_kernel(const struct bench_case *c) {
    return c->variant->kernels[c->type];
}

static inline const struct metric *case_metrics(const struct bench_case *c) {
    return c->variant->metrics ? c->variant->metrics : c->benchmark->metrics;
}

/* A `read_size` for bytes, which the CSV spells with their unit. */
struct size size_in_bytes(const char *text, enum element type);

/* --- The driver uses the rest. --- */

/* The metric that it adds to each case whose kernels it can trace. */
extern const struct metric device_time_metric;

/* Takes the benchmark's name for messages, and exits if it can't be measured. */
void benchmark_require_valid(const struct benchmark *benchmark);

bool benchmark_has_host_variants(const struct benchmark *benchmark);

/* The variant that is sampled in turns with this one, or that one's rival. NULL if there is none.
 */
const struct variant *benchmark_control(const struct benchmark *benchmark,
                                        const struct variant *variant, bool rival);

/* Finds its metrics, its variants' and the driver's, each name once. Returns how many. */
size_t benchmark_metrics(const struct benchmark *benchmark,
                         const struct metric *found[MOST_METRICS]);

void *case_new_data(const struct bench_case *c); /* zeroed; release with free */

#endif
