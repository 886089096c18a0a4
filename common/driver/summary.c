#include "common/driver/summary.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/allocate.h"
#include "common/base/build.h"
#include "common/output/table.h"

enum {
    BEFORE_METRICS = 5,
    AFTER_METRICS = 5,
    MOST_COLUMNS = BEFORE_METRICS + MOST_METRICS + AFTER_METRICS
};

/* --- Each case's line, and how it stands beside its references --- */

/* A case and its rows. */
struct line {
    const struct bench_case *c;
    const struct result *rows, *end;
    const struct result *late, *late_end; /* those that waited for `device_time` */
    const struct result *device_time;     /* or NULL */
    const struct result *telling; /* the first row that failed, or else the one with most to say */
};

struct lines {
    struct line *first, *end;
};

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

/* The rows of device_us come after all others, each with those that waited for it. */
static struct lines lines_of(const struct bench_case *cases, size_t count,
                             const struct results *results) {
    const struct result *row = results->rows;
    struct line *lines = allocate(count, sizeof *lines);
    for (struct line *line = lines; line < lines + count; line++) {
        *line = (struct line){cases++, row, row, .telling = row};
        for (const struct metric *metric = case_metrics(line->c); metric->name; metric++) {
            if (!metric->is_late) {
                weigh(line, row++);
            }
        }
        line->end = row;
    }
    for (struct line *line = lines; line < lines + count && row < results->rows + results->count;
         line++) {
        if (line->c->device_time.status != UNJUDGED) {
            weigh(line, line->device_time = row++);
            line->late = row;
            for (const struct metric *metric = case_metrics(line->c); metric->name; metric++) {
                row += metric->is_late;
            }
            line->late_end = row;
        }
    }
    return (struct lines){lines, lines + count};
}

static bool same_place(const struct line *a, const struct line *b) {
    return same(a->c->device.label, b->c->device.label);
}

static int64_t threads_of(const struct result *row) {
    return (int64_t)(row->proof.teams ? row->proof.teams : 1) * row->proof.threads;
}

/* OpenBLAS is meant to have the variant's threads, and with others it is no mark. A variant that
 * is named as serial is meant to differ. The harness's findings/ranking.py has this rule too. */
static bool threads_differ(const struct result *own, const struct result *reference) {
    return same(reference->reference, "OpenBLAS") && own->device.is_host &&
           !strstr(own->variant, "serial") && threads_of(own) && threads_of(reference) &&
           threads_of(own) != threads_of(reference);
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

static bool is_reference_of(const struct line *line, const struct line *other) {
    return other->rows->reference && !declines(line->c, other->c->variant) &&
           same_place(line, other) && same_work(line->rows, other->rows);
}

/* NULL unless it took turns with a reference. */
static const char *control_label(const struct line *line) {
    const struct variant *variant = line->c->benchmark->variants;
    while (variant->name && !same(variant->name, line->rows->circumstances.control)) {
        variant++;
    }
    return variant->reference;
}

/* How many times as fast the line is as the best reference on its device, or as the best on the
 * host. It is 0 where there is none, and goes by the main metric. Beside its control, it goes by
 * their turns. */
static double speed_beside(struct lines lines, const struct line *line, bool host) {
    const enum metric_kind kind = case_metrics(line->c)->kind;
    const struct circumstances *turns = &line->rows->circumstances;
    const bool paired = !host && turns->share > 0 && control_label(line);
    double least = paired ? turns->share : INFINITY;
    for (const struct line *other = lines.first; other < lines.end; other++) {
        const struct result *own = line->rows, *row = other->rows;
        const bool rivals = host ? row->device.is_host && same_work(own, row)
                                 : is_reference_of(line, other) && !threads_differ(own, row);
        if (!rivals || kind == METRIC_READING || (paired && same(row->variant, turns->control))) {
            continue;
        }
        const double ratio = own->estimate.median / row->estimate.median;
        least = fmin(least, kind == METRIC_RATE ? ratio : 1 / ratio);
    }
    return isinf(least) ? 0 : least;
}

/* --- Printing --- */

static struct short_text place_of(const struct result *result) {
    return result->device.is_host
               ? format_short("host")
               : format_short("%s (%s)", result->device.label, kind_name(result_kind(result)));
}

static struct short_text geometry_of(const struct result *result) {
    return result->proof.teams ? format_short("%d x %d", result->proof.teams, result->proof.threads)
                               : (struct short_text){""};
}

static struct short_text figure(double value, const char *sign) {
    return value > 0 ? format_short("%s%s", format_figure(value).text, sign)
                     : (struct short_text){""};
}

static struct short_text value_in(const struct line *line, const struct metric *metric) {
    if (metric == &device_time_metric && line->device_time && line->device_time->status == OK) {
        return format_figure(line->device_time->estimate.median);
    }
    const struct result *end = metric->is_late ? line->late_end : line->end;
    for (const struct result *row = metric->is_late ? line->late : line->rows; row < end; row++) {
        if (row->status == OK && strcmp(row->metric, metric->name) == 0) {
            return metric->kind == METRIC_READING ? format_short("%.2f", row->estimate.median)
                                                  : format_figure(row->estimate.median);
        }
    }
    return (struct short_text){""};
}

static void print_table(struct lines lines, bool beside_host) {
    const struct metric *metrics[MOST_METRICS];
    const size_t count = benchmark_metrics(lines.first->c->benchmark, metrics);
    const char *cells[MOST_COLUMNS] = {"device", "variant", "type", "size", "params"};
    const char **values = cells + BEFORE_METRICS, **rest = values + count;
    char alignment[MOST_COLUMNS + 1] = "lllrl";
    memset(alignment + BEFORE_METRICS, 'r', count + AFTER_METRICS - 1);
    append(alignment, sizeof alignment, "l");
    for (size_t i = 0; i < count; i++) {
        values[i] = metrics[i]->heading ? metrics[i]->heading : metrics[i]->unit;
    }
    const char *reference = NULL;
    for (const struct line *line = lines.first; line < lines.end; line++) {
        const char *name = line->rows->status == OK ? line->rows->reference : NULL;
        name = name ? name : control_label(line);
        reference = !name                                        ? reference
                    : !reference || strcmp(name, reference) == 0 ? name
                                                                 : "reference";
    }
    const struct short_text share_heading = format_short("of %s", reference ? reference : "");
    memcpy((void *)rest,
           (const char *[]){share_heading.text, "of peak", "vs host", "teams x threads", "status"},
           AFTER_METRICS * sizeof *rest);
    struct table table = table_new(alignment, cells);
    for (const struct line *line = lines.first; line < lines.end; line++) {
        const struct result *row = line->rows;
        struct short_text texts[MOST_METRICS];
        for (size_t i = 0; i < count; i++) {
            texts[i] = value_in(line, metrics[i]);
            values[i] = texts[i].text;
        }
        const struct short_text place = place_of(row), launched = geometry_of(row),
                                share = figure(100 * speed_beside(lines, line, false), "%"),
                                of_peak = figure(100 * row->circumstances.of_peak, "%"),
                                speed_up =
                                    figure(beside_host ? speed_beside(lines, line, true) : 0, "x");
        const char *before[] = {place.text, row->variant, row->type, line->c->given_size,
                                row->params};
        const struct result *worst = status_is_failure(line->telling->status) ? line->telling : row;
        const char *after[] = {share.text, of_peak.text, speed_up.text, launched.text,
                               status_name(worst->status)};
        memcpy((void *)cells, (const void *)before, sizeof before);
        memcpy((void *)rest, (const void *)after, sizeof after);
        if (worst->status != SKIPPED) {
            table_add(&table, cells);
        }
    }
    if (table.rows > 1) {
        putchar('\n');
        table_print(&table);
    }
    table_free(&table);
}

static void explain_missing_shares(struct lines lines) {
    for (const struct line *line = lines.first; line < lines.end; line++) {
        for (const struct line *other = lines.first; other < lines.end; other++) {
            const struct result *own = line->rows, *row = other->rows;
            if (is_reference_of(line, other) && threads_differ(own, row) &&
                speed_beside(lines, line, false) == 0) {
                printf("\nNo share where thread counts differ: %s had %" PRId64 ", and %s %" PRId64
                       ".\n",
                       row->reference, threads_of(row), own->variant, threads_of(own));
                return;
            }
        }
    }
}

static bool same_note(const struct line *a, const struct line *b) {
    return a->telling->status == b->telling->status &&
           strcmp(a->telling->note, b->telling->note) == 0;
}

/* Names the variant once if the note is true of all its cases, and else names this case. */
static void print_subject(struct lines lines, const struct line *line) {
    bool of_all = true, is_first = true;
    for (const struct line *other = lines.first; other < lines.end; other++) {
        if (other->c->variant == line->c->variant) {
            of_all = of_all && same_note(other, line);
            is_first = is_first && other >= line;
        }
    }
    char which[256] = "";
    append(which, sizeof which, "device %s", line->c->device.label);
    append_item(which, sizeof which, " ", line->rows->type);
    append_item(which, sizeof which, " ", line->c->given_size);
    append_item(which, sizeof which, " ", line->rows->params);
    if (!of_all) {
        printf(" %s (%s)", line->rows->variant, which);
    } else if (is_first) {
        printf(" %s", line->rows->variant);
    }
}

static bool is_first_like(struct lines lines, const struct line *line,
                          bool (*alike)(const struct line *, const struct line *)) {
    while (!alike(lines.first, line)) {
        lines.first++;
    }
    return lines.first == line;
}

static void print_note(struct lines lines, const struct line *line) {
    const struct result *row = line->telling;
    printf("\n%s: %s\n ", status_name(row->status), row->note);
    for (const struct line *other = line; other < lines.end; other++) {
        if (same_note(other, line)) {
            print_subject(lines, other);
        }
    }
    putchar('\n');
}

void summary_print(const struct bench_case *cases, size_t count, const struct results *results) {
    const struct lines lines = lines_of(cases, count, results);
    printf("%s, built by %s (%s)\n", cases->benchmark->name, this_build.config,
           this_build.compiler);
    bool has_host = false, has_device = false;
    for (const struct line *line = lines.first; line < lines.end; line++) {
        const struct device *device = &line->c->device;
        *(device->is_host ? &has_host : &has_device) = true;
        if (is_first_like(lines, line, same_place)) {
            printf("device %s: %s\n", device->label, device->name);
        }
    }
    print_table(lines, has_device || benchmark_has_host_variants(cases->benchmark));
    explain_missing_shares(lines);
    for (const struct line *line = lines.first; line < lines.end; line++) {
        if (line->telling->note[0] && is_first_like(lines, line, same_note)) {
            print_note(lines, line);
        }
    }
    if (!has_host && benchmark_has_host_variants(cases->benchmark)) {
        puts("\nAdd --device all for the speed-up over the best host variant.");
    }
    free(lines.first);
}
