/* Turning a case's outcomes into result rows. */
#ifndef COMMON_DRIVER_ROWS_H
#define COMMON_DRIVER_ROWS_H

#include "common/driver/benchmark.h"

/* Adds a row for each of its metrics. Returns the outcome of its first timing, under its name. */
struct result case_add_rows(const struct bench_case *c, struct results *results);

/* Adds its row of device_us, and returns that outcome likewise. */
struct result case_add_device_time(const struct bench_case *c, struct results *results);

/* Those of the metrics that wait for it. */
void case_add_late_rows(const struct bench_case *c, struct results *results);

#endif
