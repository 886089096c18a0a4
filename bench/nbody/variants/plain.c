/* The pull on each of n bodies. `bodies` has x, y, z and the mass of each, and `pulls` gets three
 * accelerations for each.
 *
 *     for each i
 *         for each j
 *             pull[i] += mass[j] * gap / (gap . gap + SOFTENING)^1.5, where gap = x[j] - x[i];
 *
 * A thread takes each body, with a square root and a quotient for each pair. */
#include <math.h>

#include "offbench_kernel.h"

#define SOFTENING 0x1p-10F /* so that a body may meet itself */

KERNEL(nbody_plain, int64_t n, const real *bodies, real *pulls) {
#pragma omp target teams distribute parallel for is_device_ptr(bodies, pulls)                      \
    SUITE_CLAUSES SUITE_GEOMETRY
    for (int64_t i = 0; i < n; i++) {
        const real *own = bodies + 4 * i;
        real x = 0, y = 0, z = 0;
        for (const real *other = bodies; other < bodies + 4 * n; other += 4) {
            const real dx = other[0] - own[0], dy = other[1] - own[1], dz = other[2] - own[2];
            const real squared = dx * dx + dy * dy + dz * dz + SOFTENING;
            const real distance =
                sizeof(real) == 4 ? sqrtf((float)squared) : (real)sqrt((double)squared);
            const real strength = other[3] / (squared * distance);
            x += strength * dx, y += strength * dy, z += strength * dz;
        }
        pulls[3 * i] = x, pulls[3 * i + 1] = y, pulls[3 * i + 2] = z;
        SUITE_PROOF(i == 0);
    }
}
