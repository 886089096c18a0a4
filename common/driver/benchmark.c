#include "common/driver/benchmark.h"

#include <string.h>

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

size_t program_metrics(const struct program *program, const struct metric *found[MOST_METRICS]) {
    size_t count = add_metrics(program->metrics, found, 0);
    for (size_t i = 0; program->variant(i); i++) {
        count = add_metrics(program->variant(i)->metrics, found, count);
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
