int main(void) {
    const int64_t n = sizes[0];
    real *bodies = reals(4 * n), *pulls_there = unset(3 * n);
    for (int64_t e = 0; e < 4 * n; e++) {
        bodies[e] = (real)(fraction((uint64_t)e) + (e % 4 == 3));
    }
    const real *bodies_there = on_device(bodies, 4 * n, sizeof *bodies);
    TIMED(CALLED(n, bodies_there, pulls_there))
    const real *pulls = fetched(pulls_there, 3 * n, sizeof *pulls);
    const double allowed = (16 + 2 * sqrt((double)n)) * (sizeof(real) == 4 ? 0x1p-23 : 0x1p-52);
    int64_t wrong = 0;
#pragma omp parallel for reduction(+ : wrong)
    for (int64_t i = 0; i < n; i++) {
        double sums[3] = {0}, total = 0;
        for (int64_t j = 0; j < n; j++) {
            double gaps[3], squared = SOFTENING;
            for (int axis = 0; axis < 3; axis++) {
                gaps[axis] = (double)bodies[4 * j + axis] - bodies[4 * i + axis];
                squared += gaps[axis] * gaps[axis];
            }
            const double strength = bodies[4 * j + 3] / (squared * sqrt(squared));
            for (int axis = 0; axis < 3; axis++) {
                sums[axis] += strength * gaps[axis];
                total += strength * fabs(gaps[axis]);
            }
        }
        for (int axis = 0; axis < 3; axis++) {
            wrong += !(fabs(pulls[3 * i + axis] - sums[axis]) <= allowed * total);
        }
    }
    return conclude(wrong);
}
