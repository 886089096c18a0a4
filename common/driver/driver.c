/* A program from its command line to its exit code: plan, refuse what won't fit, measure, rows. */
#include "common/driver/driver.h"

#include <stdlib.h>

#include "common/driver/describe.h"
#include "common/driver/launch.h"
#include "common/driver/measure.h"
#include "common/driver/rows.h"
#include "common/driver/summary.h"
#include "common/memory/free.h"

/* It starts at the last case, so that a message names the wider type. */
void cases_require_room(const struct cases *cases,
                        void (*require)(const struct device *, double, double, const char *)) {
    for (size_t i = cases->count; i-- > 0;) {
        const struct bench_case *c = &cases->items[i];
        if (c->benchmark->bytes_needed) {
            const struct bytes_needed needed = c->benchmark->bytes_needed(c);
            const bool typed = c->benchmark->default_types != NULL;
            require(&c->device, needed.host, needed.device,
                    format_short("size %s%s%s", c->given_size, typed ? " in " : "",
                                 typed ? element_name(c->type) : "")
                        .text);
        }
    }
}

static struct cases plan(const struct options *options, const struct processes *processes) {
    if (processes->plan) {
        return processes->plan(options);
    }
    const struct devices devices = devices_select(options->device);
    const struct cases cases = cases_plan(devices);
    free(devices.items);
    return cases;
}

/* After a failure in a kernel, ranks may no longer be in step. */
static bool stops_all_ranks(const struct processes *processes, enum status status) {
    return processes->worst && status_is_failure(status) && status != BUILD_FAILED;
}

static enum exit_code measure_all(const struct cases *cases, const struct options *options,
                                  const struct processes *processes) {
    const bool reports = !processes->reports || processes->reports();
    struct results results = results_open(reports ? options->csv : NULL);
    struct result last = {.status = OK};
    size_t done = 0;
    while (done < cases->count && !stops_all_ranks(processes, last.status)) {
        struct bench_case *c = &cases->items[done++];
        c->data = case_new_data(c);
        if (processes->measure) {
            processes->measure(c);
        } else {
            case_measure(c);
        }
        last = case_add_rows(c, &results);
    }
    for (size_t i = 0; i < done && !stops_all_ranks(processes, last.status); i++) {
        struct bench_case *c = &cases->items[i];
        if (!processes->measure) {
            case_time_on_device(c);
        }
        if (c->device_time.status != UNJUDGED) {
            last = case_add_device_time(c, &results);
            case_add_late_rows(c, &results);
        }
    }
    if (results_want_table(&results) && done > 0 && !cases->items->benchmark->report) {
        summary_print(cases->items, done, &results);
    }
    const enum exit_code code = results_close(&results);
    if (stops_all_ranks(processes, last.status)) {
        fail(EXIT_FAILED, "%s at size %s ended as '%s', so every rank stops. %s.", last.variant,
             last.size, status_name(last.status), last.note);
    }
    return code;
}

int offbench_drive(const struct benchmark *benchmark, const struct processes *processes, int argc,
                   char **argv) {
    static struct cases cases; /* so that a leak checker finds them after an early exit */
    missing_kernel_error();    /* from here on, a kernel that did not build costs only its cases */
    const struct options *options = cases_read_request(benchmark, processes, argc, argv);
    cases = cases_plan((struct devices){0}); /* refuses bad input before any device is opened */
    if (options->describe && !options->device_given) {
        describe_program(benchmark, options, cases.items, cases.count);
        return EXIT_OK;
    }
    cases_free(&cases);
    cases = plan(options, processes);
    enum exit_code code = EXIT_OK;
    if (options->describe) {
        describe_program(benchmark, options, cases.items, cases.count);
    } else {
        if (processes->require_room) {
            processes->require_room(&cases);
        } else {
            cases_require_room(&cases, memory_require);
        }
        if (benchmark->approve) {
            benchmark->approve(cases.items, cases.count);
        }
        code = measure_all(&cases, options, processes);
    }
    cases_free(&cases);
    return processes->end ? processes->end(code) : (int)code;
}

int offbench_main(const struct benchmark *benchmark, int argc, char **argv) {
    return offbench_drive(benchmark, &(struct processes){0}, argc, argv);
}
