/* The lines of a program's summary: each case's rows, and how it stands beside its references. */
#ifndef COMMON_OUTPUT_LINES_H
#define COMMON_OUTPUT_LINES_H

#include "common/driver/benchmark.h"

/* A case and its rows. */
struct line {
    const struct bench_case *c;
    const struct result *rows, *end;
    const struct result *device_time; /* or NULL */
    const struct result *telling; /* the first row that failed, or else the one with most to say */
};

struct lines {
    struct line *first, *end;
};

struct lines summary_lines(const struct bench_case *cases, size_t count,
                           const struct results *results);

bool summary_same_place(const struct line *a, const struct line *b);

int64_t summary_threads(const struct result *row);

/* OpenBLAS is meant to have the variant's threads, and with others it is no mark. A variant that
 * is named as serial is meant to differ. The harness has the same rule, in analysis/contest.py. */
bool summary_threads_differ(const struct result *own, const struct result *reference);

bool summary_is_reference_of(const struct line *line, const struct line *other);

/* NULL unless it took turns with a reference. */
const char *summary_control_label(const struct line *line);

/* How many times as fast the line is as the best reference on its device, or as the best on the
 * host. It is 0 where there is none, and goes by the main metric. Beside its control, it goes by
 * their turns. */
double summary_speed_beside(struct lines lines, const struct line *line, bool host);

#endif
