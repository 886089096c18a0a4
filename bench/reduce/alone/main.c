/* COLUMNS is the length of a row, where the operation is rows. */
int main(void) {
    const int64_t n = sizes[0];
    real *x = whole_numbers(n, 1);
    x[n / 3] = x[n - 1] = 9;
    const real *there = on_device(x, n, sizeof *x);
#ifdef IS_ARGMAX
    int32_t place = -1;
#ifdef IS_PLAIN
    TIMED(CALLED(n, there, &place))
#else
    int32_t *place_there = on_device(&place, 1, sizeof place);
    real *room = unset(4096);
    TIMED(CALLED(n, there, room, place_there))
    place = *(int32_t *)fetched(place_there, 1, sizeof place);
#endif
    return conclude(place != n / 3);
#else
#ifdef IS_ROWS
    const int64_t columns = COLUMNS, rows = divide_up(n, columns);
    real *sums = unset(rows);
    TIMED(CALLED(n, columns, there, sums))
    sums = fetched(sums, rows, sizeof *sums);
#elif defined(IS_PLAIN)
    const int64_t columns = n, rows = 1;
    real sums[] = {NAN};
    TIMED(CALLED(n, there, sums))
#else
    const int64_t columns = n, rows = 1;
    real *sums = unset(1), *room = unset(4096);
    TIMED(CALLED(n, there, room, sums))
    sums = fetched(sums, 1, sizeof *sums);
#endif
    int64_t wrong = 0;
    for (int64_t row = 0; row < rows; row++) {
        double sum = 0;
        for (int64_t i = row * columns; i < smaller((row + 1) * columns, n); i++) {
            sum += x[i];
        }
        wrong += sums[row] != sum;
    }
    return conclude(wrong);
#endif
}
