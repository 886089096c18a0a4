#include "common/output/lines.h"

#include <math.h>
#include <string.h>

#include "common/base/allocate.h"

static bool same(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

/* Whether `params` are the others, perhaps with more after them. */
static bool extends(const char *params, const char *others) {
    const size_t length = strlen(others);
    return strncmp(params, others, length) == 0 && (length == 0 || strchr(" ", params[length]));
}

static void weigh(struct line *line, const struct result *row) {
    if (!status_is_failure(line->telling->status) &&
        (status_is_failure(row->status) || strlen(row->note) > strlen(line->telling->note))) {
        line->telling = row;
    }
}

/* The rows of device_us come after all others. */
struct lines summary_lines(const struct bench_case *cases, size_t count,
                           const struct results *results) {
    const struct result *row = results->rows;
    struct line *lines = allocate(count, sizeof *lines);
    for (struct line *line = lines; line < lines + count; line++) {
        *line = (struct line){cases++, row, row, NULL, row};
        for (const struct metric *metric = case_metrics(line->c); metric->name; metric++, row++) {
            weigh(line, row);
        }
        line->end = row;
    }
    for (struct line *line = lines; line < lines + count && row < results->rows + results->count;
         line++) {
        if (line->c->device_time.status != UNJUDGED) {
            weigh(line, line->device_time = row++);
        }
    }
    return (struct lines){lines, lines + count};
}

bool summary_same_place(const struct line *a, const struct line *b) {
    return same(a->c->device.label, b->c->device.label);
}

int64_t summary_threads(const struct result *row) {
    return (int64_t)(row->proof.teams ? row->proof.teams : 1) * row->proof.threads;
}

bool summary_threads_differ(const struct result *own, const struct result *reference) {
    return same(reference->reference, "OpenBLAS") && own->device.is_host &&
           !strstr(own->variant, "serial") && summary_threads(own) && summary_threads(reference) &&
           summary_threads(own) != summary_threads(reference);
}

static bool same_work(const struct result *own, const struct result *other) {
    return own->status == OK && other->status == OK && same(own->metric, other->metric) &&
           same(own->size, other->size) && same(own->type, other->type) &&
           extends(own->params, other->params);
}

/* The benchmark's control is no mark for a variant that declines it, as a process's start does. */
static bool declines(const struct bench_case *c, const struct variant *other) {
    return c->variant->control && !c->variant->control[0] && c->benchmark->control &&
           same(c->benchmark->control, other->name);
}

bool summary_is_reference_of(const struct line *line, const struct line *other) {
    return other->rows->reference && !declines(line->c, other->c->variant) &&
           summary_same_place(line, other) && same_work(line->rows, other->rows);
}

const char *summary_control_label(const struct line *line) {
    const struct variant *variant = line->c->benchmark->variants;
    while (variant->name && !same(variant->name, line->rows->circumstances.control)) {
        variant++;
    }
    return variant->reference;
}

double summary_speed_beside(struct lines lines, const struct line *line, bool host) {
    const enum metric_kind kind = case_metrics(line->c)->kind;
    const struct circumstances *turns = &line->rows->circumstances;
    const bool paired = !host && turns->share > 0 && summary_control_label(line);
    double least = paired ? turns->share : INFINITY;
    for (const struct line *other = lines.first; other < lines.end; other++) {
        const struct result *own = line->rows, *row = other->rows;
        const bool rivals =
            host ? row->device.is_host && same_work(own, row)
                 : summary_is_reference_of(line, other) && !summary_threads_differ(own, row);
        if (!rivals || kind == METRIC_READING || (paired && same(row->variant, turns->control))) {
            continue;
        }
        const double ratio = own->estimate.median / row->estimate.median;
        least = fmin(least, kind == METRIC_RATE ? ratio : 1 / ratio);
    }
    return isinf(least) ? 0 : least;
}
