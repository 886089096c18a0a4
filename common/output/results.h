/* Result rows: their status, and writing them as CSV. */
#ifndef COMMON_RESULTS_H
#define COMMON_RESULTS_H

#include <stdbool.h>
#include <stddef.h>

#include "common/base/estimate.h"
#include "common/base/message.h"
#include "common/base/text.h"
#include "common/device/device.h"
#include "common/output/csv.h"
#include "common/vendor/cupti.h"
#include "common/vendor/nvml.h"

/* A row starts as UNJUDGED, so none is `ok` by being left alone. */
enum status { UNJUDGED, OK, WRONG, SKIPPED, FALLBACK, CRASHED, TIMEOUT, BUILD_FAILED };

/* How a timing was taken, and what may explain it. Zeroes say that nothing is known. */
struct circumstances {
    bool bound; /* to `cpu` */
    int cpu;
    char control[64];       /* the variant that took turns with it */
    double control_seconds; /* for a launch of that */
    double share;           /* how many times as fast it was, where both have the same metrics */
    double of_peak;         /* the least time that the device's peaks allow, over the one taken */
    struct gpu_state gpu;   /* just after the last sample */
    struct kernel_resources kernel;
};

/* One case on one device. The strings that it points to must outlive the results. */
struct result {
    const char *benchmark, *variant, *type;
    char size[64], params[160];
    const char *reference; /* what to call the variant, if it is one */
    int ranks;             /* 0 counts as 1 */
    struct device device;

    enum status status;
    char note[400];
    struct proof proof;
    double error;

    const char *metric, *unit; /* these three are set by results_add */
    struct estimate estimate;
    struct circumstances circumstances;
};

struct results {
    struct csv csv;
    struct result *rows;
    size_t count;
    struct short_text started; /* when they were opened, in UTC */
};

/* Sets a status and its reason. Only result_judge, in the driver, sets OK. */
PRINTF_LIKE(3, 4)
void result_set(struct result *result, enum status status, const char *format, ...);

/* Opens the note of a failure that shows only what a compiler lacks or gets wrong. */
#define UNSUPPORTED "[unsupported]"

static inline bool status_is_failure(enum status status) {
    return status != OK && status != SKIPPED;
}

/* The timed kernel's own evidence comes first. A case that never ran has the probe's. */
enum device_kind result_kind(const struct result *result);

const char *status_name(enum status status);

/* Replaces the file, so call it once the rest of the command line is known to be good. */
struct results results_open(const char *csv);

/* Writes the case's row for one metric at once. The estimate is dropped unless the case is OK. */
void results_add(struct results *results, const struct result *result, const char *metric,
                 const char *unit, struct estimate estimate);

bool results_want_table(const struct results *results); /* not with `--csv -` */

/* EXIT_FAILED if any row is neither ok nor skipped. */
enum exit_code results_close(struct results *results);

#endif
