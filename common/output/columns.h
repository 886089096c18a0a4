/* The columns of the result CSV, which docs/results.md describes. */
#ifndef COMMON_COLUMNS_H
#define COMMON_COLUMNS_H

#include "common/output/results.h"

void columns_write_header(struct csv *csv);
void columns_write_row(struct csv *csv, const struct result *row, const char *started);

#endif
