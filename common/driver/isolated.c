#include "common/driver/isolated.h"

#include <limits.h>
#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

/* What parent and child share: cases that follow each other, and then the `data` of each. Both have
 * their own pointers in a case. */
struct record {
    size_t position; /* of the first, among the cases of its device */
    size_t count, current;
    struct bench_case cases[];
};

static struct cases planned;

/* With `index` as `count`, this is the size of the whole. */
static size_t data_offset(const struct benchmark *benchmark, size_t count, size_t index) {
    const size_t unit = sizeof(max_align_t);
    const size_t head = sizeof(struct record) + count * sizeof(struct bench_case);
    return (head / unit + 1 + index * (benchmark->data_size / unit + 1)) * unit;
}

static double seconds_allowed(const struct bench_case *c) {
    const struct sampling *sampling = &c->options->sampling;
    const double bytes = c->benchmark->bytes_needed ? c->benchmark->bytes_needed(c).host : 0;
    const int limits = c->timings > 0 ? TIME_LIMITS + 2 * sampling->repeat : 1;
    return START_SECONDS + limits * sampling->time_limit + bytes / BYTES_PER_SECOND;
}

/* A failure may come of an earlier case's damage, or do some, so it counts only in a lone case. */
static void take_step(struct record *record, void (*step)(struct bench_case *)) {
    for (size_t i = 0; i < record->count; i++) {
        struct bench_case *c = &record->cases[record->current = i];
        alarm(record->count > 1 ? (unsigned)fmin(seconds_allowed(c), INT_MAX) : 0);
        step(c);
        const enum status statuses[] = {c->stop.status, c->outcomes[0].status,
                                        c->outcomes[1].status, c->device_time.status};
        for (size_t j = 0; j < COUNT_OF(statuses) && record->count > 1; j++) {
            if (statuses[j] == WRONG) {
                _exit(EXIT_FAILED);
            }
        }
    }
}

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
    struct device device = device_unopened(record->cases->device.label);
    if (record->cases->timings > 0) {
        device = device_named(device.label);
        require_room(&device, options);
    }
    planned = plan_for(device);
    const struct bench_case *c = planned.items;
    while (c->device.is_host != device.is_host) { /* named host variants come first */
        c++;
    }
    for (size_t i = 0; i < record->count; i++) {
        record->cases[i] = c[record->position + i];
        record->cases[i].data = (char *)record + data_offset(c->benchmark, record->count, i);
    }
    take_step(record, case_measure);
    take_step(record, case_time_on_device);
    record->current = 0; /* after a crash on the way out, each case runs alone */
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

/* How many cases from this one on may share its process. */
static size_t company_of(const struct bench_case *c) {
    size_t count = 1;
    while (c->benchmark->shares_processes && c + count < planned.items + planned.count &&
           strcmp(c[count].device.label, c->device.label) == 0) {
        count++;
    }
    return count;
}

/* Where several fail together, those before the one that was under way run again without it. */
static struct record *run_from(const struct bench_case *c, struct ending *ending) {
    for (size_t count = company_of(c);;) {
        const size_t bytes = data_offset(c->benchmark, count, count);
        struct record *record = allocate(1, bytes);
        *record = (struct record){position_of(c), count};
        double seconds = 0;
        for (size_t i = 0; i < count; i++) {
            record->cases[i] = c[i];
            seconds += seconds_allowed(c + i);
        }
        *ending = child_run(record, bytes, seconds);
        if (ending->clean || count == 1) {
            return record;
        }
        count = record->current > 0 ? record->current : 1;
        free(record);
    }
}

static void measure(struct bench_case *c) {
    static struct record *record; /* while it has cases that were not yet asked for */
    static struct ending ending;
    static size_t index;
    if (!record) {
        record = run_from(c, &ending);
        index = 0;
    }
    const struct bench_case *done = &record->cases[index];
    c->device = done->device;
    c->device.context = NULL;
    c->proof = done->proof;
    c->stop = done->stop;
    c->device_time = done->device_time;
    memcpy(c->outcomes, done->outcomes, sizeof c->outcomes);
    memcpy(c->note, done->note, sizeof c->note);
    memcpy(c->data, (char *)record + data_offset(c->benchmark, record->count, index),
           c->benchmark->data_size);
    if (++index == record->count) {
        free(record);
        record = NULL;
    }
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
