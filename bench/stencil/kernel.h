/* What every kernel of stencil looks like, and the loop body of `host` and `cuda`. */
#ifndef STENCIL_KERNEL_H
#define STENCIL_KERNEL_H

#include "common/application/kernel.h"

/* A step of diffusion on a grid in which x runs fastest. Cells on a face keep their values. */
#define STENCIL_KERNEL(name, type)                                                                 \
    void name(int64_t nx, int64_t ny, int64_t nz, const type *in, type *out, WHERE_TO_RUN)

/* Powers of two, so that whole numbers give the same bits in any order. */
#define OWN_WEIGHT 0.25F
#define NEIGHBOUR_WEIGHT 0.125F

#ifdef REAL_BITS
BEGIN_DECLARE_TARGET
ALWAYS_INLINE void update_cell(int64_t nx, int64_t ny, int64_t nz, const real *in, real *out,
                               int64_t x, int64_t y, int64_t z) {
    const int64_t plane = nx * ny, i = z * plane + y * nx + x;
    if (x == 0 || y == 0 || z == 0 || x == nx - 1 || y == ny - 1 || z == nz - 1) {
        out[i] = in[i];
    } else {
        out[i] =
            OWN_WEIGHT * in[i] + NEIGHBOUR_WEIGHT * (in[i - 1] + in[i + 1] + in[i - nx] +
                                                     in[i + nx] + in[i - plane] + in[i + plane]);
    }
}
END_DECLARE_TARGET
#endif

#endif
