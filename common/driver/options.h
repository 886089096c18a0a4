/* The command line that every program shares. */
#ifndef COMMON_OPTIONS_H
#define COMMON_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/base/element.h"
#include "common/base/text.h"
#include "common/driver/sampling.h"

enum { MOST_FLAGS = 16 };

struct benchmark; /* these two are in benchmark.h */
struct flag;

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
    bool no_bind, no_control, no_device_time;
    struct flag *flags;                  /* all that the program takes, ending in {0} */
    const char *flag_values[MOST_FLAGS]; /* of the benchmark's own flags: as given, or as usual */
};

/* Exits on bad usage, and after serving --help, --version, --list or --list-devices. */
const struct options *options_parse(const struct benchmark *benchmark, int argc, char **argv);

/* Adds what --teams and --threads asked for to a case's `params`. */
void options_add_geometry(const struct options *options, char *params, size_t size);

#endif
