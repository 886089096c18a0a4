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

/* Square patterns with about ENTRIES_A_ROW entries in a row. */
enum { ENTRIES_A_ROW = 27, MOST_MADE_ROWS = 1 << 26 /* so that an int32_t counts the entries */ };

struct pattern {
    int64_t rows;
    bool skewed;
    uint64_t seed;
    int64_t side; /* of the regular one's grid */
};

struct pattern pattern_new(int64_t rows, bool skewed, uint64_t seed);

/* Returns the row's length, and writes its columns unless `indices` is NULL. */
int pattern_row(const struct pattern *pattern, int64_t row, int32_t *indices);

#endif
