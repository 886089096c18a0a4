#include "common/driver/rows.h"

#include <math.h>
#include <string.h>

/* Each of these is at least what any device of its kind has. */
static const double CORE_BYTES_A_SECOND = 5e9 * 128; /* two cache lines a cycle at 5 GHz */
static const double CORE_FLOPS = 5e9 * 64;           /* two 16-wide multiply-adds a cycle */
static const double GPU_BYTES_A_SECOND = 2e13, GPU_FLOPS = 2e15; /* where no driver tells */
static const double FLOPS_A_MULTIPROCESSOR_CYCLE = 256 * 16;     /* with tensor cores, in TF32 */

static const double FAR = 2; /* times the peak */

static double bytes_a_second(const struct device *device) {
    const struct gpu *gpu = &device->gpu;
    const double of_memory = 2e3 * gpu->memory_clock_khz * gpu->memory_bus_bits / 8;
    return is_cpu(device)  ? CORE_BYTES_A_SECOND * omp_get_num_procs()
           : of_memory > 0 ? of_memory
                           : GPU_BYTES_A_SECOND;
}

static double flops(const struct device *device) {
    const double cycles = 1e3 * device->gpu.clock_khz * device->gpu.multiprocessors;
    return is_cpu(device) ? CORE_FLOPS * omp_get_num_procs()
           : cycles > 0   ? cycles * FLOPS_A_MULTIPROCESSOR_CYCLE
                          : GPU_FLOPS;
}

static bool ends_in(const char *text, const char *end) {
    return strlen(text) >= strlen(end) && strcmp(strchr(text, '\0') - strlen(end), end) == 0;
}

/* Calls out a rate that no such device could reach, as when a benchmark miscounts its work. `row`
 * has the seconds of one launch. The harness looks for "[past-peak]" at the start of the note. */
static void note_if_past_peak(const struct bench_case *c, const struct metric *metric, double work,
                              struct result *row) {
    const bool in_bytes = ends_in(metric->unit, "B/s");
    if (!in_bytes && !ends_in(metric->unit, "FLOP/s")) {
        return;
    }
    const int devices = c->variant->on_all_devices ? omp_get_num_devices() : c->ranks;
    const double peak = fmax(devices, 1) * (in_bytes ? bytes_a_second : flops)(&c->device);
    const double cached =
        in_bytes ? c->device.gpu.cache_bytes : 0; /* they are faster than memory */
    if ((work - cached) / row->estimate.median > FAR * peak) {
        char note[sizeof row->note] = "";
        append(note, sizeof note,
               "[past-peak] this device reaches at most %s %s: check the count of %s",
               format_figure(peak / metric->scale).text, metric->unit,
               in_bytes ? "bytes" : "operations");
        append_item(note, sizeof note, "; ", row->note);
        memcpy(row->note, note, sizeof note);
    }
}

/* An outcome, under the case's name. */
static struct result named(const struct bench_case *c, struct result row) {
    row.benchmark = c->benchmark->name;
    row.variant = c->variant->name;
    row.reference = c->variant->reference;
    row.type = c->benchmark->default_types ? element_name(c->type) : "";
    row.ranks = c->ranks;
    row.device = c->device;
    append(row.size, sizeof row.size, "%s", c->size.text.text);
    append(row.params, sizeof row.params, "%s", c->params);
    append_item(row.note, sizeof row.note, "; ", row.status == OK ? c->note : "");
    return row;
}

static struct result row_of(const struct bench_case *c, int timing) {
    const int last = c->timings > 0 ? c->timings - 1 : 0;
    return named(c, case_has_stopped(c) ? c->stop : c->outcomes[timing < last ? timing : last]);
}

static struct estimate value_of(const struct bench_case *c, const struct metric *metric,
                                struct result *row) {
    if (metric->kind == METRIC_READING) {
        row->circumstances = (struct circumstances){0};
        return metric->read(c, row);
    }
    const double work = metric->work ? metric->work(c) : 1;
    if (!(work > 0 && isfinite(work))) {
        result_set(row, SKIPPED, "the benchmark declares %g as the work of this case", work);
    } else if (metric->kind == METRIC_RATE) {
        note_if_past_peak(c, metric, work, row);
    }
    return metric->kind == METRIC_RATE ? estimate_rate(row->estimate, work / metric->scale)
                                       : estimate_scaled(row->estimate, 1 / work / metric->scale);
}

static void add_row(const struct bench_case *c, const struct metric *metric, struct result row,
                    struct results *results) {
    row.metric = metric->name;
    row.circumstances.of_peak = row.status == OK ? c->least_seconds / row.estimate.median : 0;
    const struct estimate value = row.status == OK ? value_of(c, metric, &row) : row.estimate;
    results_add(results, &row, metric->name, metric->unit, value);
}

static void add_rows(const struct bench_case *c, bool are_late, struct results *results) {
    for (const struct metric *metric = case_metrics(c); metric->name; metric++) {
        if (metric->is_late == are_late) {
            add_row(c, metric, row_of(c, metric->timing), results);
        }
    }
}

void case_add_late_rows(const struct bench_case *c, struct results *results) {
    if (!c->benchmark->report) {
        add_rows(c, true, results);
    }
}

struct result case_add_rows(const struct bench_case *c, struct results *results) {
    if (c->benchmark->report) {
        c->benchmark->report(c, row_of(c, 0), results);
    } else {
        add_rows(c, false, results);
    }
    return row_of(c, 0);
}

struct result case_add_device_time(const struct bench_case *c, struct results *results) {
    const struct result row = named(c, c->device_time);
    add_row(c, &device_time_metric, row, results);
    return row;
}
