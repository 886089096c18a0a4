/* The pull on each of n bodies. `bodies` has x, y, z and the mass of each, and `pulls` gets three
 * accelerations for each.
 *
 *     for each i
 *         for each j
 *             pull[i] += mass[j] * gap / (gap . gap + SOFTENING)^1.5, where gap = x[j] - x[i];
 *
 * A rounded root and quotient take longer than all the rest of a pair, so multiplies and adds
 * replace them. Each warp takes a slice of the other bodies, so a few thousand fill the GPU. */
#include "offbench_kernel.h"

#define SOFTENING 0x1p-10F /* so that a body may meet itself */

enum { LANES = 32, SLICES = 8, OWN = 4, TILE = LANES * OWN }; /* OWN bodies share each load */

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
    const int64_t tiles = divide_up(n, TILE);
#pragma omp target teams distribute is_device_ptr(bodies, pulls)                                   \
    SUITE_CLAUSES num_teams(SUITE_TEAMS(tiles)) thread_limit(SUITE_THREADS(SLICES *LANES))
    for (int64_t first = 0; first < n; first += TILE) {
        real parts[SLICES][3 * TILE]; /* Declared here, it is in the team's on-chip memory. */
#pragma omp parallel
        {
#pragma omp for
            for (int thread = 0; thread < SLICES * LANES; thread++) {
                const int slice = thread / LANES, place = thread % LANES * OWN;
                real own[OWN][3], sums[OWN][3] = {{0}};
                for (int e = 0; e < 3 * OWN; e++) {
                    own[e / 3][e % 3] = bodies[4 * smaller(first + place + e / 3, n - 1) + e % 3];
                }
                const real *other = bodies + 4 * (n * slice / SLICES);
                const int count = (int)(n * (slice + 1) / SLICES - n * slice / SLICES);
#pragma GCC unroll 4
                for (int j = 0; j < count; j++, other += 4) {
                    for (int b = 0; b < OWN; b++) {
                        const real dx = other[0] - own[b][0], dy = other[1] - own[b][1],
                                   dz = other[2] - own[b][2];
                        const real strength =
                            strength_of(other[3], SOFTENING + dx * dx + dy * dy + dz * dz);
                        sums[b][0] += strength * dx;
                        sums[b][1] += strength * dy;
                        sums[b][2] += strength * dz;
                    }
                }
                for (int e = 0; e < 3 * OWN; e++) {
                    parts[slice][3 * place + e] = sums[e / 3][e % 3];
                }
                SUITE_PROOF(first == 0 && thread == 0);
            }
#pragma omp for
            for (int e = 0; e < 3 * smaller(n - first, TILE); e++) {
                real sum = 0;
                for (int slice = 0; slice < SLICES; slice++) {
                    sum += parts[slice][e];
                }
                pulls[3 * first + e] = sum;
            }
        }
    }
}
