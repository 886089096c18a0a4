/* The check sets C x against A (B x), which reads every element of C. */
int main(void) {
    const int64_t m = sizes[0], n = sizes[1], k = sizes[2];
    const real *a = whole_numbers(m * k, 1), *b = whole_numbers(k * n, 2), *x = whole_numbers(n, 3);
    real *c = fetched(unset(m * n), m * n, sizeof *c);
#pragma omp target data map(to : a[ : m * k], b[ : k * n]) map(c[ : m * n])
    TIMED(CALLED(m, n, k, a, b, c))
    double *bx = required(calloc((size_t)k, sizeof *bx));
    for (int64_t e = 0; e < k * n; e++) {
        bx[e / n] += b[e] * x[e % n];
    }
    int64_t wrong = 0;
    for (int64_t i = 0; i < m; i++) {
        double gap = 0;
        for (int64_t j = 0; j < n; j++) {
            gap += (double)c[i * n + j] * x[j];
        }
        for (int64_t l = 0; l < k; l++) {
            gap -= a[i * k + l] * bx[l];
        }
        wrong += gap != 0;
    }
    return conclude(wrong);
}
