int main(void) {
    const int64_t nx = sizes[0], ny = sizes[1], nz = sizes[2], plane = nx * ny, n = plane * nz;
    const real *in = whole_numbers(n, 1), *in_there = on_device(in, n, sizeof *in);
    real *out_there = unset(n);
    TIMED(CALLED(nx, ny, nz, in_there, out_there))
    const real *out = fetched(out_there, n, sizeof *out);
    int64_t wrong = 0;
    for (int64_t i = 0; i < n; i++) {
        const int64_t x = i % nx, y = i / nx % ny, z = i / plane;
        const int moves = x > 0 && x < nx - 1 && y > 0 && y < ny - 1 && z > 0 && z < nz - 1;
        const real *at = in + i;
        wrong += out[i] !=
                 (moves ? *at / 4 + (at[-1] + at[1] + at[-nx] + at[nx] + at[-plane] + at[plane]) / 8
                        : *at);
    }
    return conclude(wrong);
}
