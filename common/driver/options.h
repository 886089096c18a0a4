/* The command line that every program shares. */
#ifndef COMMON_OPTIONS_H
#define COMMON_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/base/element.h"
#include "common/base/text.h"
#include "common/driver/sampling.h"

struct bench_case; /* these two are in benchmark.h */
struct metric;
typedef void any_function(void);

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
    bool on_all_devices; /* one case, named or under --device all, and not one for each device */
    const char *control; /* where it is not the benchmark's; "" for none */
    bool unbound;        /* timed with the host free to move, as under --no-bind */
};

enum flag_role {
    FLAG_PLAIN,
    FLAG_IN_PARAMS, /* it changes what is measured, so `params` shows it */
    FLAG_SWEPT,     /* likewise, and it takes a list, with a case for each value */
};

/* A flag of one program alone. */
struct flag {
    const char *name;     /* "--dump" */
    const char *argument; /* "DIR", or NULL for a switch */
    const char *help;
    const char **value; /* set to the argument, or to the name of a switch, when it is given */

    /* A benchmark on the driver has these in place of `value`. */
    const char *usual;
    enum flag_role role;
    const char *only_for; /* the one variant that it applies to */
};

struct program {
    const char *name;
    const char *purpose;
    const struct variant *(*variant)(size_t index); /* NULL past the last */
    const char *size_help;                          /* NULL: the program has no --size */
    const char *default_types;                      /* NULL: the program has no --type */
    bool takes_geometry;                            /* --teams and --threads */
    const struct flag *flags;
    size_t flag_count;
    const struct metric *metrics; /* set by the driver, which then answers --describe itself */
};

struct options {
    const char *device;   /* for devices_select */
    struct list variants; /* known names; empty unless --variant was given */
    struct list sizes;    /* as typed, for the program to parse; empty unless --size was given */
    bool types[ELEMENT_COUNT];
    int teams, threads; /* 0 leaves the choice to the runtime */
    struct sampling sampling;
    uint64_t seed;
    const char *csv; /* NULL unless --csv was given */

    bool device_given, describe;
    const struct program *program;
    struct flag *flags; /* all that it takes, ending in {0} */
    bool no_bind, no_control, no_device_time;
};

/* Exits on bad usage, and after serving --help, --version, --describe, --list or --list-devices. */
struct options options_parse(const struct program *program, int argc, char **argv);
void options_free(struct options *options);

/* Whether --variant named this one, or was not given. */
bool options_want(const struct options *options, const struct variant *variant);

/* Adds what --teams and --threads asked for to a case's `params`. */
void options_add_geometry(const struct options *options, char *params, size_t size);

#endif
