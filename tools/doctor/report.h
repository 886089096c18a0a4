/* The diagnosis as it grows: a line for each link of the chain, and the causes found. */
#ifndef DOCTOR_REPORT_H
#define DOCTOR_REPORT_H

#include <stdbool.h>
#include <stddef.h>

#include "common/vendor/cuda.h"

enum cause_name {
#define CAUSE(name, verdict, cause, fix) name,
#include "tools/doctor/causes.def"
#undef CAUSE
    CAUSE_COUNT
};

/* A note is no obstacle in itself. A link is skipped where an earlier one leaves nothing to see. */
enum status { OK, NOTE, SKIP, FAIL };

struct check {
    const char *name, *detail;
    enum status status;
};

struct cause {
    const char *verdict, *cause, *fix;
};

/* An OpenMP device and what its probe kernel said. With --node, a GPU as CUDA numbers it. */
struct device_report {
    int number;
    const char *kind;    /* "gpu", "emulated", "host", or "" where no kernel reported */
    const char *failure; /* NULL unless the kernel failed */
    bool probed, timed_out;
    int initial_device, teams, threads;
    struct gpu gpu;
};

struct report {
    const char *subject, *success;
    bool works; /* the default device is a GPU that ran the probe, whatever other links show */
    struct check *checks;
    size_t check_count;
    struct cause causes[CAUSE_COUNT]; /* no verdict where the cause does not hold */
    const struct device_report *devices;
    int device_count;
};

void report_check(struct report *report, const char *name, enum status status, const char *detail);

/* Records a cause, with the arguments that causes.def expects, and fails the last check. */
#define BLAME(report, name, ...) report_blame(report, name, (const char *[3]){__VA_ARGS__})
void report_blame(struct report *report, enum cause_name name, const char *const arguments[3]);

/* The earliest cause in the chain, or NULL if there is none. */
const struct cause *report_verdict(const struct report *report);

#endif
