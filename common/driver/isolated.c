#include "common/driver/isolated.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/allocate.h"
#include "common/base/bytes.h"
#include "common/driver/driver.h"
#include "common/driver/measure.h"
#include "common/memory/free.h"

enum {
    /* A child is killed after this, its time limits, and time to fill and check its arrays. */
    START_SECONDS = 20,
    TIME_LIMITS = 3,
    BYTES_PER_SECOND = 50 * MIB,
};

/* What parent and child share. Each has its own pointers in `c`. */
struct record {
    size_t position; /* among the cases of its device */
    struct bench_case c;
    max_align_t data[];
};

static struct cases planned;

/* A child plans again, for its own device alone. */
static struct cases plan_for(struct device device) {
    return cases_plan((struct devices){&device, 1});
}

static size_t position_of(const struct bench_case *c) {
    size_t position = 0;
    for (const struct bench_case *other = planned.items; other < c; other++) {
        position += strcmp(other->device.label, c->device.label) == 0;
    }
    return position;
}

static void require_room(const struct device *device, const struct options *options) {
    struct cases cases = plan_for(*device);
    if (!options->describe) {
        cases_require_room(&cases, memory_require);
    }
    cases_free(&cases);
}

static _Noreturn void serve(struct record *record, const struct options *options) {
    struct device device = device_unopened(record->c.device.label);
    if (record->c.timings > 0) {
        device = device_named(device.label);
        require_room(&device, options);
    }
    planned = plan_for(device);
    const struct bench_case *c = planned.items;
    while (c->device.is_host != device.is_host) { /* named host variants come first */
        c++;
    }
    record->c = c[record->position];
    record->c.data = record->data;
    case_measure(&record->c);
    case_time_on_device(&record->c);
    exit(EXIT_OK);
}

static struct cases plan(const struct options *options) {
    /* A case can stand in for the survey if it opens its device first, and its size is known. One
     * that opens it later can't ask what is free, which only the default size may do without. */
    planned = cases_plan((struct devices){0});
    const bool is_timed = planned.count > 0 && planned.items->timings > 0;
    const bool case_checks = !options->describe && is_timed == (options->sizes.count > 0);
    cases_free(&planned);
    const struct devices devices = child_survey(options, require_room, case_checks);
    planned = cases_plan(devices);
    free(devices.items);
    struct record *record = child_record();
    if (record) {
        cases_free(&planned);
        serve(record, options);
    }
    return planned;
}

static double seconds_allowed(const struct bench_case *c) {
    const struct sampling *sampling = &c->options->sampling;
    const double bytes = c->benchmark->bytes_needed ? c->benchmark->bytes_needed(c).host : 0;
    const int limits = c->timings > 0 ? TIME_LIMITS + 2 * sampling->repeat : 1;
    return START_SECONDS + limits * sampling->time_limit + bytes / BYTES_PER_SECOND;
}

static void measure(struct bench_case *c) {
    const size_t data_size = c->benchmark->data_size;
    struct record *record = allocate(1, sizeof *record + data_size);
    record->position = position_of(c);
    record->c = *c;
    const struct ending ending = child_run(record, sizeof *record + data_size, seconds_allowed(c));
    c->device = record->c.device;
    c->device.context = NULL;
    c->proof = record->c.proof;
    c->stop = record->c.stop;
    c->device_time = record->c.device_time;
    memcpy(c->outcomes, record->c.outcomes, sizeof c->outcomes);
    memcpy(c->note, record->c.note, sizeof c->note);
    memcpy(c->data, record->data, data_size);
    free(record);
    if (!ending.clean &&
        !(c->benchmark->explain_death && c->benchmark->explain_death(c, &ending))) {
        child_blame(&ending, &c->stop);
    }
}

/* The survey, or each case, has looked. */
static void trust_room(const struct cases *cases) {
    (void)cases;
}

int offbench_isolated_main(const struct benchmark *benchmark, int argc, char **argv) {
    const struct processes processes = {
        .plan = plan, .require_room = trust_room, .measure = measure};
    return offbench_drive(benchmark, &processes, argc, argv);
}
