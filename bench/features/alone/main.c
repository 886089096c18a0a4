/* SERIAL is the file's serial loop, and SETTING what its kernel runs in, if anything. */
int main(void) {
    const int64_t n = sizes[0], count = n + 4;
    real *x = reals(count), *y = reals(count), *expected = reals(count);
    for (int64_t i = 0; i < count; i++) {
        x[i] = 2 * fraction((uint64_t)i) - 1;
        y[i] = expected[i] = NAN;
    }
    SERIAL(n, x, expected);
#ifdef SETTING
    SETTING(1, omp_get_default_device());
#endif
#pragma omp target data map(to : x[ : n]) map(y[ : count])
    TIMED(CALLED(n, x, y))
    int64_t wrong = 0;
    for (int64_t i = 0; i < count; i++) {
        const double error = fabs(y[i] - expected[i]) / (1 + fabs(expected[i]));
        wrong += isnan(expected[i]) ? !isnan(y[i]) : !(error <= 1e-10);
    }
    return conclude(wrong);
}
