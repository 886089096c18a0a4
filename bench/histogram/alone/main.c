int main(void) {
    const int64_t n = sizes[0];
    real *keys = reals(n);
    int32_t expected[BINS] = {0};
    for (int64_t i = 0; i < n; i++) {
        keys[i] = (real)fraction((uint64_t)i);
#ifdef IS_SKEWED
        keys[i] = (real)pow(keys[i], 8);
#endif
        expected[(int)(keys[i] * BINS)]++;
    }
    const real *there = on_device(keys, n, sizeof *keys);
    int32_t *counts = (int32_t *)unset(BINS);
    TIMED(CALLED(n, there, counts))
    counts = fetched(counts, BINS, sizeof *counts);
    int64_t wrong = 0;
    for (int bin = 0; bin < BINS; bin++) {
        wrong += counts[bin] != expected[bin];
    }
    return conclude(wrong);
}
