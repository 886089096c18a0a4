#include "common/driver/benchmark.h"

#include <string.h>

#include "common/base/allocate.h"
#include "common/base/bytes.h"

const struct metric device_time_metric = {"device_us", "us", METRIC_TIME, 1e-6, NULL, "device us"};

const char *case_flag(const struct bench_case *c, const char *name) {
    const struct flag *flags = c->benchmark->flags;
    for (size_t i = 0; flags && flags[i].name; i++) {
        if (strcmp(flags[i].name, name) == 0) {
            return c->flag_values[i];
        }
    }
    fail(EXIT_FAILED, "the benchmark asks for %s, which is not among its flags.", name);
}

void case_param(struct bench_case *c, const char *format, ...) {
    char text[sizeof c->params];
    FORMAT_INTO(text, format);
    append_item(c->params, sizeof c->params, " ", text);
}

void case_note(struct bench_case *c, const char *format, ...) {
    char text[sizeof c->note];
    FORMAT_INTO(text, format);
    append_item(c->note, sizeof c->note, "; ", text);
}

void case_stop(struct bench_case *c, enum status status, const char *format, ...) {
    c->stop.status = status == OK || status == UNJUDGED ? WRONG : status;
    FORMAT_INTO(c->stop.note, format);
}

void *case_new_data(const struct bench_case *c) {
    return allocate(1, c->benchmark->data_size + 1);
}

bool benchmark_has_host_variants(const struct benchmark *benchmark) {
    bool any = false;
    for (const struct variant *variant = benchmark->variants; variant->name; variant++) {
        any = any || variant->on_host;
    }
    return any;
}

static size_t add_metric(const struct metric *metric, const struct metric **found, size_t count) {
    size_t i = 0;
    while (i < count && strcmp(found[i]->name, metric->name) != 0) {
        i++;
    }
    if (i == count && count < MOST_METRICS) {
        found[count++] = metric;
    }
    return count;
}

static size_t add_metrics(const struct metric *metric, const struct metric **found, size_t count) {
    for (; metric && metric->name; metric++) {
        count = add_metric(metric, found, count);
    }
    return count;
}

size_t benchmark_metrics(const struct benchmark *benchmark,
                         const struct metric *found[MOST_METRICS]) {
    size_t count = add_metrics(benchmark->metrics, found, 0);
    for (const struct variant *variant = benchmark->variants; variant->name; variant++) {
        count = add_metrics(variant->metrics, found, count);
    }
    bool is_timed = false;
    for (size_t i = 0; i < count; i++) {
        is_timed = is_timed || found[i]->kind != METRIC_READING;
    }
    return is_timed ? add_metric(&device_time_metric, found, count) : count;
}

struct size size_in_bytes(const char *text, enum element type) {
    (void)type;
    const int64_t bytes = bytes_parse("--size", text);
    return (struct size){.n = bytes, .text = bytes_text(bytes)};
}

static void require_declared(bool declared, const char *what) {
    if (!declared) {
        fail(EXIT_FAILED, "this benchmark can't be measured: %s.", what);
    }
}

static void check_metrics(const struct benchmark *benchmark, const struct metric *metrics) {
    require_declared(metrics && metrics->name, "it declares no metric");
    for (const struct metric *metric = metrics; metric->name; metric++) {
        require_declared(metric->unit, "a metric has no unit");
        require_declared(metric->kind == METRIC_READING || metric->scale > 0,
                         "a metric has no scale");
        require_declared(metric->kind != METRIC_RATE || metric->work, "a rate has no work");
        require_declared(metric->kind != METRIC_READING || metric->read || benchmark->report,
                         "a reading has no function to read it");
        require_declared(metric->timing >= 0 && metric->timing < MOST_TIMINGS,
                         "a metric's timing is neither 0 nor 1");
    }
}

static const char *control_name(const struct benchmark *benchmark, const struct variant *variant) {
    const char *name = variant->control ? variant->control : benchmark->control;
    return name ? name : "";
}

const struct variant *benchmark_control(const struct benchmark *benchmark,
                                        const struct variant *variant, bool rival) {
    const bool has_rival = benchmark->rival_control && !variant->control && !variant->reference;
    const char *name = !rival      ? control_name(benchmark, variant)
                       : has_rival ? benchmark->rival_control
                                   : "";
    const struct variant *control = benchmark->variants;
    while (control->name && (control->on_host || strcmp(control->name, name) != 0)) {
        control++;
    }
    return control->name ? control : NULL;
}

void benchmark_require_valid(const struct benchmark *benchmark) {
    require_declared(benchmark->name && benchmark->purpose, "it has no name or no purpose");
    message_set_program(benchmark->name);
    require_declared(benchmark->check, "it has no check");
    require_declared(benchmark->variants && benchmark->variants->name, "it has no variant");
    check_metrics(benchmark, benchmark->metrics);
    for (const struct variant *variant = benchmark->variants; variant->name; variant++) {
        require_declared(variant->summary, "a variant has no summary");
        require_declared(variant->launch || benchmark->launch || variant->kernels[F32] ||
                             variant->kernels[F64],
                         "a variant has nothing to launch");
        require_declared((unsigned)variant->role <= ROLE_TUNED, "a variant's role is not known");
        require_declared(!variant->reference || !variant->role, "a reference has another role too");
        require_declared(variant->reference || !variant->library, "a library is no reference");
        check_metrics(benchmark, variant->metrics ? variant->metrics : benchmark->metrics);
        require_declared(!control_name(benchmark, variant)[0] ||
                             benchmark_control(benchmark, variant, false),
                         "a control names no variant for a device");
    }
    for (size_t i = 0; benchmark->flags && benchmark->flags[i].name; i++) {
        require_declared(i < MOST_FLAGS, "it has more than 16 flags");
    }
}
