int main(void) {
    const int64_t n = sizes[0];
    const real *x = whole_numbers(n, 1), *there = on_device(x, n, sizeof *x);
    real *sums = unset(n);
#ifdef IS_PLAIN
    TIMED(CALLED(n, there, sums))
#else
    real *room = unset(4096);
    TIMED(CALLED(n, there, room, sums))
#endif
    sums = fetched(sums, n, sizeof *sums);
    int64_t wrong = 0;
    double sum = 0;
    for (int64_t i = 0; i < n; i++) {
        wrong += sums[i] != (sum += x[i]);
    }
    return conclude(wrong);
}
