#include "common/driver/cases.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/allocate.h"

enum { MOST_CASES = 100000 };
static const int64_t LARGEST_SIZE = INT32_MAX; /* so that its square is safe in an int64_t */

/* The command line, read. Cases point into it. */
static struct {
    const struct benchmark *benchmark;
    const struct processes *processes;
    const struct options *options;
    struct list default_sizes, default_cpu_sizes;
    size_t flag_count;              /* of the benchmark's own */
    struct list sweeps[MOST_FLAGS]; /* each swept flag's values */
} request;

const struct options *cases_read_request(const struct benchmark *benchmark,
                                         const struct processes *processes, int argc, char **argv) {
    benchmark_require_valid(benchmark);
    request.benchmark = benchmark;
    request.processes = processes;
    request.options = options_parse(benchmark, argc, argv);
    const char *sizes = benchmark->default_sizes, *on_cpu = benchmark->default_cpu_sizes;
    request.default_sizes = list_split(sizes ? sizes : "", ',');
    request.default_cpu_sizes = list_split(on_cpu ? on_cpu : sizes ? sizes : "", ',');
    for (size_t i = 0; benchmark->flags && benchmark->flags[i].name; i++) {
        request.flag_count++;
        if (benchmark->flags[i].role == FLAG_SWEPT && request.options->flag_values[i]) {
            request.sweeps[i] = list_split(request.options->flag_values[i], ',');
        }
    }
    return request.options;
}

static struct size read_size(const char *text, enum element type) {
    if (!request.benchmark->default_sizes) {
        return (struct size){0};
    }
    if (request.benchmark->read_size) {
        return request.benchmark->read_size(text, type);
    }
    const int64_t n = parse_count("--size", text, 1, LARGEST_SIZE);
    return (struct size){.n = n, .text = format_short("%" PRId64, n)};
}

static int timings_of(const struct metric *metrics) {
    int timings = 0;
    for (; metrics->name; metrics++) {
        if (metrics->kind != METRIC_READING && metrics->timing >= timings) {
            timings = metrics->timing + 1;
        }
    }
    return timings;
}

static void add_case(struct cases *cases, struct bench_case c) {
    options_add_geometry(c.options, c.params, sizeof c.params);
    c.timings = timings_of(case_metrics(&c));
    if (c.benchmark->plan && !c.benchmark->plan(&c)) {
        return;
    }
    if (cases->count == MOST_CASES) {
        fail(EXIT_USAGE, "the flags name more than %d cases. Give shorter lists.", MOST_CASES);
    }
    cases->items = reallocate(cases->items, cases->count + 1, sizeof *cases->items);
    cases->items[cases->count++] = c;
}

/* Adds a case for each value of this flag and of those after it. */
// NOLINTNEXTLINE(misc-no-recursion): once for each flag
static void sweep_flags(struct cases *cases, const struct bench_case *start, size_t index) {
    if (index == request.flag_count) {
        add_case(cases, *start);
        return;
    }
    const struct flag *flag = &request.benchmark->flags[index];
    const bool applies = !flag->only_for || strcmp(flag->only_for, start->variant->name) == 0;
    const struct list *sweep = &request.sweeps[index];
    for (size_t i = 0; i == 0 || (applies && i < sweep->count); i++) {
        struct bench_case c = *start;
        const char *value = sweep->count ? sweep->items[i] : request.options->flag_values[index];
        c.flag_values[index] = applies ? value : NULL;
        if (c.flag_values[index] && flag->role != FLAG_PLAIN) {
            case_param(&c, "%s=%s", flag->name + strlen("--"), flag->argument ? value : "yes");
        }
        sweep_flags(cases, &c, index + 1);
    }
}

/* Unless variants are named, the host gets the host's, where there are any, and a device gets the
 * others. `index` is the device's among those chosen, or -1 for one that was not. */
static bool is_wanted(const struct variant *variant, const struct device *device, int index,
                      int chosen) {
    const bool named = request.options->variants.count > 0;
    if (named && !list_has(&request.options->variants, variant->name)) {
        return false;
    }
    if (!device->label[0]) {
        return true;
    }
    if (variant->on_host) {
        return device->is_host && (named || index >= 0);
    }
    if (variant->on_all_devices) {
        return index == 0 && (named || chosen > 1);
    }
    return index >= 0 &&
           (named || !device->is_host || !benchmark_has_host_variants(request.benchmark));
}

static void plan_on(struct cases *cases, const struct device *device, int index, int chosen) {
    const struct options *options = request.options;
    const struct list *sizes = options->sizes.count ? &options->sizes
                               : is_cpu(device)     ? &request.default_cpu_sizes
                                                    : &request.default_sizes;
    struct bench_case c = {.device = *device,
                           .teams = options->teams,
                           .threads = options->threads,
                           .seed = options->seed,
                           .benchmark = request.benchmark,
                           .options = options,
                           .processes = request.processes,
                           .ranks = 1};
    for (size_t s = 0; s < sizes->count; s++) {
        for (c.type = F32; c.type <= F64; c.type++) {
            if (request.benchmark->default_types ? !options->types[c.type] : c.type != F64) {
                continue;
            }
            c.given_size = sizes->items[s];
            c.size = read_size(c.given_size, c.type);
            for (c.variant = request.benchmark->variants; c.variant->name; c.variant++) {
                if (is_wanted(c.variant, device, index, chosen)) {
                    sweep_flags(cases, &c, 0);
                }
            }
        }
    }
}

struct cases cases_plan(struct devices devices) {
    struct cases cases = {0};
    if (devices.count == 0) {
        plan_on(&cases, &(struct device){0}, 0, 0);
    } else if (!devices.items[devices.count - 1].is_host &&
               benchmark_has_host_variants(request.benchmark)) {
        const struct device host = device_host();
        plan_on(&cases, &host, -1, devices.count);
    }
    for (int i = 0; i < devices.count; i++) {
        plan_on(&cases, &devices.items[i], i, devices.count);
    }
    return cases;
}

bool cases_control_of(const struct bench_case *c, bool rival, struct bench_case *control) {
    const struct variant *variant = benchmark_control(request.benchmark, c->variant, rival);
    if (!variant || variant == c->variant || c->options->no_control || c->device.is_host ||
        c->variant->on_all_devices) {
        return false;
    }
    *control = *c;
    control->variant = variant;
    control->is_control = true;
    control->timings = timings_of(case_metrics(control));
    const bool planned =
        control->timings > 0 && (!c->benchmark->plan || c->benchmark->plan(control));
    memcpy(control->params, c->params, sizeof c->params); /* `plan` has added to them again */
    return planned;
}

void cases_free(struct cases *cases) {
    for (size_t i = 0; i < cases->count; i++) {
        free(cases->items[i].data);
    }
    free(cases->items);
    *cases = (struct cases){0};
}
