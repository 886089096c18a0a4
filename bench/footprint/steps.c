/* The steps that the variants share: opening a device, and mapping, using and unmapping a block. */
#include <limits.h>

#include "bench/footprint/record.h"

struct check record_check(struct bench_case *c) {
    return record_of(c)->check;
}

void record_tear_down(struct bench_case *c) {
    free(record_of(c)->block.data);
}

int device_number(const struct bench_case *c) {
    if (c->device.is_host) {
        return omp_get_initial_device();
    }
    const int number = (int)parse_count("--device", c->device.label, 0, INT_MAX);
    return number < omp_get_num_devices() ? number : device_named(c->device.label).number;
}

void open_device(struct bench_case *c) {
    if (!c->device.name[0]) {
        c->device = device_named(c->device.label);
    }
}

bool open_to_read(struct bench_case *c) {
    open_device(c);
    if (!is_cpu(&c->device) && nvml_problem()) {
        case_stop(c, SKIPPED, "a GPU's memory is read through NVML, which could not be loaded: %s",
                  nvml_problem());
    }
    return !case_has_stopped(c);
}

void add_finding(struct record *record, const char *params, double value, const char *format, ...) {
    struct finding *finding = &record->findings[record->finding_count++];
    *finding = (struct finding){.value = value};
    append(finding->params, sizeof finding->params, "%s", params);
    FORMAT_INTO(finding->note, format);
}

/* Emulated devices cost nothing to open, so all of them are asked. */
static void look_for(struct record *record, const struct device *own) {
    for (int device = 0; !own->is_host && device < omp_get_num_devices(); device++) {
        if (device == own->number || own->kind == KIND_EMULATED) {
            trace_presence(&record->trace, record->block, device);
        }
    }
}

void trace_block(struct bench_case *c, const struct runtime *runtime, int device) {
    struct record *record = record_of(c);
    struct trace *trace = &record->trace;
    const struct block block = record->block;
    runtime->map(block.data, block.bytes, device);
    trace_step(trace, "mapped");
    open_to_read(c); /* its probe counts with the kernel */
    look_for(record, &c->device);
    runtime->kernel(block.data, block.bytes, device, &c->proof);
    trace_step(trace, "kernel");
    look_for(record, &c->device);
    runtime->unmap(block.data, block.bytes, device);
    trace_step(trace, "unmapped");
    look_for(record, &c->device);
    trace_contexts(trace);
    const char *answer =
        runtime->pause ? runtime->pause(device) : "this compiler has no omp_pause_resource";
    struct step *paused = trace_step(trace, "paused");
    paused->is_skipped = !runtime->pause;
    append(paused->note, sizeof paused->note, "%s", answer);
    record->check = block_check(block, true);
}

void run_kernel(struct bench_case *c) {
    struct record *record = record_of(c);
    openmp.kernel(record->block.data, record->block.bytes, c->device.number, &c->proof);
    record->check = block_check(record->block, true);
}
