#include "bench/lbm/sheet.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/allocate.h"
#include "common/base/random.h"

static const double VISCOSITY = (TAU - 0.5) / 3, NOISE = 1e-3 * FASTEST;

double poiseuille_force(int ny) {
    return 8 * VISCOSITY * FASTEST / ny / ny;
}

double poiseuille_share(int ny, int y) {
    return 4 * (y + 0.5) * (ny - y - 0.5) / ny / ny;
}

/* It is the difference of two draws, so that a row has none in all. */
static double noise(struct sheet s, uint64_t seed, int x, int y) {
    const uint64_t row = (uint64_t)y * (uint64_t)s.nx;
    return NOISE * (random_uniform(seed, row + x) - random_uniform(seed, row + (x + 1) % s.nx));
}

/* As just after a collision: with half a step's force, and with what is left of the shear. */
static void start(struct sheet s, uint64_t seed) {
    for (int cell = 0; cell < s.nx * s.ny; cell++) {
        const int x = cell % s.nx, y = cell / s.nx;
        const double ux = FASTEST * poiseuille_share(s.ny, y) + poiseuille_force(s.ny) / 2;
        const double shear = 4 * FASTEST * (s.ny - 2 * y - 1) / s.ny / s.ny;
        for (int q = 0; q < Q; q++) {
            s.first[(int64_t)cell * Q + q] =
                equilibrium(q, 1, ux + noise(s, seed, x, y), noise(s, seed + 1, x, y),
                            noise(s, seed + 2, x, y)) +
                (1 - TAU) * 3 * weight(q) * cx(q) * cy(q) * shear;
        }
    }
}

/* This pushes each population on, where the kernels pull. */
static void step(struct sheet s, const double *from, double *to) {
    const int cells = s.nx * s.ny;
#pragma omp parallel if (cells > 10000)
    {
#pragma omp for
        for (int cell = 0; cell < cells; cell++) {
            for (int q = 0; q < Q; q++) {
                const int64_t x =
                    (cell % s.nx + cx(q) + (int64_t)s.shift * cz(q) + 2L * s.nx) % s.nx;
                const int64_t y = cell / s.nx + cy(q), own = (int64_t)cell * Q;
                to[y < 0 || y == s.ny ? own + opposite(q) : (y * s.nx + x) * Q + q] = from[own + q];
            }
        }
#pragma omp for
        for (int cell = 0; cell < cells; cell++) {
            collide(poiseuille_force(s.ny), to + (int64_t)cell * Q);
        }
    }
}

static int64_t common_divisor(int64_t a, int64_t b) {
    while (b) {
        const int64_t rest = a % b;
        a = b, b = rest;
    }
    return a;
}

/* The shifts must add up to whole rows around z. With one of 1, x could pass for z. */
struct sheet sheet_solved(int nx, int ny, int64_t planes, uint64_t seed) {
    const size_t count = (size_t)nx * (size_t)ny * Q;
    const struct sheet s = {nx, ny, (int)(3 * (nx / common_divisor(nx, planes)) % nx),
                            allocate(count, sizeof(double)), allocate(count, sizeof(double))};
    double *between = allocate(count, sizeof(double));
    start(s, seed);
    memcpy(s.last, s.first, count * sizeof(double));
    for (int done = 0; done < STEPS; done += 2) {
        step(s, s.last, between);
        step(s, between, s.last);
    }
    free(between);
    return s;
}
