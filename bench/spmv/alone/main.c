/* A band of 27 entries a row. Under IS_SKEWED, the rows' lengths follow a power law. */
static int64_t length_of(int64_t row, int64_t rows) {
#ifdef IS_SKEWED
    return (int64_t)fmin(9 * pow(1 - fraction((uint64_t)row), -2.0 / 3),
                         (double)smaller(rows, 65536));
#else
    return (void)row, smaller(rows, 27);
#endif
}

int main(void) {
    const int64_t rows = sizes[0];
    int32_t *starts = required(calloc((size_t)rows + 1, sizeof *starts));
    for (int64_t row = 0; row < rows; row++) {
        starts[row + 1] = starts[row] + (int32_t)length_of(row, rows);
    }
    const int64_t entries = starts[rows];
    int32_t *indices = required(calloc((size_t)entries, sizeof *indices));
    for (int64_t row = 0; row < rows; row++) {
        for (int32_t e = starts[row]; e < starts[row + 1]; e++) {
            indices[e] = (int32_t)((row + e - starts[row]) % rows);
        }
    }
    const real *values = whole_numbers(entries, 1), *x = whole_numbers(rows, 2);
    const int32_t *starts_there = on_device(starts, rows + 1, sizeof *starts);
    const int32_t *indices_there = on_device(indices, entries, sizeof *indices);
    const real *values_there = on_device(values, entries, sizeof *values);
    const real *x_there = on_device(x, rows, sizeof *x);
    real *y = unset(rows);
    TIMED(CALLED(rows, starts_there, indices_there, values_there, x_there, y))
    y = fetched(y, rows, sizeof *y);
    int64_t wrong = 0;
    for (int64_t row = 0; row < rows; row++) {
        double sum = 0;
        for (int32_t e = starts[row]; e < starts[row + 1]; e++) {
            sum += values[e] * x[indices[e]];
        }
        wrong += y[row] != sum;
    }
    return conclude(wrong);
}
