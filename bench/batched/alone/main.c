int main(void) {
    const int64_t count = sizes[0], side = sizes[1], area = side * side, n = count * area;
    const real *a = whole_numbers(n, 1), *b = whole_numbers(n, 2);
    const real *a_there = on_device(a, n, sizeof *a), *b_there = on_device(b, n, sizeof *b);
    real *c = unset(n);
    TIMED(CALLED(count, (int)side, a_there, b_there, c))
    c = fetched(c, n, sizeof *c);
    int64_t wrong = 0;
#pragma omp parallel for reduction(+ : wrong)
    for (int64_t e = 0; e < n; e++) {
        real sum = 0;
        for (int64_t l = 0; l < side; l++) {
            sum += a[e / side * side + l] * b[e / area * area + l * side + e % side];
        }
        wrong += c[e] != sum;
    }
    return conclude(wrong);
}
