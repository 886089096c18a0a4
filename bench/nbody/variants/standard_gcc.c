/* The pull on each of n bodies. `bodies` has x, y, z and the mass of each, and `pulls` gets three
 * accelerations for each.
 *
 *     for each i
 *         for each j
 *             pull[i] += mass[j] * gap / (gap . gap + SOFTENING)^1.5, where gap = x[j] - x[i];
 *
 * Under GCC a team is one warp, whose lanes are those of a `simd` loop. A rounded root and quotient
 * take longer than all the rest of a pair, so multiplies and adds replace them. */
#include "offbench_kernel.h"

#define SOFTENING 0x1p-10F /* so that a body may meet itself */

enum { LANES = 32, MOST_TEAMS = 1024 }; /* libgomp keeps the stacks of that many */

/* mass / x^1.5, for a normal x. Halving the exponent gives a root with five right bits, and
 * Newton's steps double those. A series in what they still miss gives the rest. */
static inline real strength_of(real mass, real x) {
    real root = 0;
    if (sizeof(real) == 4) {
        union {
            float value;
            uint32_t bits;
        } guess = {(float)x};
        guess.bits = 0x5f375a86 - guess.bits / 2;
        root = guess.value;
    } else {
        union {
            double value;
            uint64_t bits;
        } guess = {x};
        guess.bits = 0x5fe6eb50c7b537a9 - guess.bits / 2;
        root = (real)guess.value;
    }
    for (int step = 0; step < (sizeof(real) == 4 ? 1 : 2); step++) {
        root *= (real)1.5 - x / 2 * root * root;
    }
    const real square = root * root, miss = (real)0.5 - x / 2 * square;
    const real third = sizeof(real) == 4 ? (real)7.5 : (real)7.5 + (real)17.5 * miss;
    return mass * root * square * (1 + miss * (3 + miss * third));
}

KERNEL(nbody_standard, int64_t n, const real *bodies, real *pulls) {
    const int64_t tiles = divide_up(n, LANES);
    const int warps = SUITE_TEAMS(smaller(tiles, MOST_TEAMS));
#pragma omp target is_device_ptr(bodies, pulls) thread_limit(SUITE_THREADS(1)) SUITE_CLAUSES
#pragma omp teams distribute num_teams(warps)
    for (int64_t first = 0; first < n; first += LANES) {
#pragma omp simd
        for (int64_t i = first; i < smaller(first + LANES, n); i++) {
            const real own_x = bodies[4 * i], own_y = bodies[4 * i + 1], own_z = bodies[4 * i + 2];
            real x = 0, y = 0, z = 0;
#pragma GCC unroll 16
            for (int64_t j = 0; j < n; j++) {
                const real *other = bodies + 4 * j;
                const real dx = other[0] - own_x, dy = other[1] - own_y, dz = other[2] - own_z;
                const real strength =
                    strength_of(other[3], SOFTENING + dx * dx + dy * dy + dz * dz);
                x += strength * dx, y += strength * dy, z += strength * dz;
            }
            pulls[3 * i] = x, pulls[3 * i + 1] = y, pulls[3 * i + 2] = z;
        }
        SUITE_PROOF(first == 0);
    }
}
