/* The table that a program prints for people: a line for each case, and under it each note once. */
#ifndef COMMON_SUMMARY_H
#define COMMON_SUMMARY_H

#include "common/driver/benchmark.h"

/* `results` has a row for each metric of each case, in order. */
void summary_print(const struct bench_case *cases, size_t count, const struct results *results);

#endif
