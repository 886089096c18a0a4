/* The variants, and the record that each fills in, in a process of its own. */
#ifndef FOOTPRINT_RECORD_H
#define FOOTPRINT_RECORD_H

#include "bench/footprint/runtime.h"
#include "bench/footprint/trace.h"
#include "common/offbench.h"

enum { MOST_FINDINGS = 4 };

/* What a variant concludes: a row of its main metric. */
struct finding {
    char params[24];
    double value; /* NAN where it can't be known */
    char note[320];
};

/* A case's `data`. Only the block's bytes stay behind when it is shared or sent. */
struct record {
    struct block block;
    struct check check;
    struct trace trace;
    struct finding findings[MOST_FINDINGS];
    int finding_count;
    bool may_be_stopped; /* the runtime ending the process now is an answer, not a crash */
};

static inline struct record *record_of(const struct bench_case *c) {
    return c->data;
}

void run_device(struct bench_case *c), run_openacc(struct bench_case *c);
void run_map_before_select(struct bench_case *c), run_pool(struct bench_case *c);
void run_not_present(struct bench_case *c);
bool explain_stop(struct bench_case *c, const struct ending *ending);

/* The check is taken when the data comes home, which may be before the variant's last step. */
struct check record_check(struct bench_case *c);
void record_tear_down(struct bench_case *c);

/* The number of the case's device, found without opening it. Exits if there is none such. */
int device_number(const struct bench_case *c);

/* Opens the case's device and identifies it, unless that is done. */
void open_device(struct bench_case *c);

/* The same, but it skips the case, and returns false, on a GPU whose memory can't be read. */
bool open_to_read(struct bench_case *c);

/* From mapping the block to pausing the device, with a step after each. */
void trace_block(struct bench_case *c, const struct runtime *runtime, int device);

/* Runs the kernel on the block, which it maps itself. */
void run_kernel(struct bench_case *c);

/* Adds a finding: the MiB that the process holds on devices other than its own. */
void find_strays(struct record *record, const struct device *device, bool among_ranks);

PRINTF_LIKE(4, 5)
void add_finding(struct record *record, const char *params, double value, const char *format, ...);

#endif
