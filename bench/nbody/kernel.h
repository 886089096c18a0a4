/* What every kernel of nbody looks like, and the loop body of `host` and `cuda`. */
#ifndef NBODY_KERNEL_H
#define NBODY_KERNEL_H

#include <math.h>

#include "common/application/kernel.h"

enum { AXES = 3, MASS = AXES, FIELDS };

/* `bodies` has x, y, z and the mass of each. `pulls` gets each one's acceleration along the axes.
 */
#define NBODY_KERNEL(name, type) void name(int64_t n, const type *bodies, type *pulls, WHERE_TO_RUN)

#define SOFTENING 0x1p-10F /* added to each squared distance, so that a body may meet itself */

#ifdef REAL_BITS
BEGIN_DECLARE_TARGET
ALWAYS_INLINE void pull_body(int64_t n, const real *bodies, real *pulls, int64_t i) {
    const real *own = bodies + i * FIELDS;
    real x = 0, y = 0, z = 0;
    for (const real *other = bodies; other < bodies + n * FIELDS; other += FIELDS) {
        const real dx = other[0] - own[0], dy = other[1] - own[1], dz = other[2] - own[2];
        const real squared = dx * dx + dy * dy + dz * dz + SOFTENING;
        const real distance = REAL_BITS == 32 ? sqrtf((float)squared) : (real)sqrt((double)squared);
        const real strength = other[MASS] / (squared * distance);
        x += strength * dx;
        y += strength * dy;
        z += strength * dz;
    }
    pulls[i * AXES] = x;
    pulls[i * AXES + 1] = y;
    pulls[i * AXES + 2] = z;
}
END_DECLARE_TARGET
#endif

#endif
