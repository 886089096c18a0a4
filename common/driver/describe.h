/* A program's answers to --list, --list-devices and --describe. */
#ifndef COMMON_DESCRIBE_H
#define COMMON_DESCRIBE_H

#include "common/driver/benchmark.h"

void list_variants(const struct benchmark *benchmark);

/* As CSV written to `csv`, or as a table where that is NULL. */
void list_devices(const char *csv);

/* As JSON. It is all that the harness knows of a program, and docs/method.md has its keys. */
void describe_program(const struct benchmark *benchmark, const struct options *options,
                      const struct bench_case *cases, size_t count);

#endif
