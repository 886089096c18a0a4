/* A sparse matrix on the host, and where one comes from. */
#ifndef SPMV_MATRIX_H
#define SPMV_MATRIX_H

#include <stdbool.h>
#include <stdint.h>

/* Compressed sparse rows. A row's columns ascend, and none comes twice. */
struct matrix {
    int64_t rows, columns;
    int32_t *starts, *indices;
    double *values;
};

/* Reads a Matrix Market file, or exits with a usage error that names the line. `room` is the memory
 * that it may take, in bytes. */
struct matrix matrix_read(const char *path, double room);

/* Square patterns. */
enum pattern_kind { REGULAR, SKEWED, FINITE_ELEMENT, POWER_LAW };
enum { MOST_MADE_ROWS = 1 << 26 };

struct pattern {
    int64_t rows;
    enum pattern_kind kind;
    uint64_t seed;
    int64_t side; /* of its grid, if it has one */
};

struct pattern pattern_new(int64_t rows, enum pattern_kind kind, uint64_t seed);

/* The mean length of a row, or a little more. */
int pattern_length(enum pattern_kind kind);

/* Returns the row's length, and writes its columns unless `indices` is NULL. */
int pattern_row(const struct pattern *pattern, int64_t row, int32_t *indices);

#endif
