/* A step of diffusion on a grid in which x runs fastest. Cells on a face keep their values.
 *
 *     for each z, y and x
 *         out[z][y][x] = in[z][y][x] / 4 + (the sum of its six neighbours) / 8;
 *
 * A thread takes each cell. `collapse(3)` finds x, y and z by dividing, in 64 bits. */
#include "offbench_kernel.h"

KERNEL(stencil_plain, int64_t nx, int64_t ny, int64_t nz, const real *in, real *out) {
#pragma omp target teams distribute parallel for collapse(3) is_device_ptr(in, out)                \
    SUITE_CLAUSES SUITE_GEOMETRY
    for (int64_t z = 0; z < nz; z++) {
        for (int64_t y = 0; y < ny; y++) {
            for (int64_t x = 0; x < nx; x++) {
                const int64_t plane = nx * ny, i = z * plane + y * nx + x;
                if (x == 0 || y == 0 || z == 0 || x == nx - 1 || y == ny - 1 || z == nz - 1) {
                    out[i] = in[i];
                } else {
                    const real around = in[i - 1] + in[i + 1] + in[i - nx] + in[i + nx] +
                                        in[i - plane] + in[i + plane];
                    out[i] = in[i] / 4 + around / 8;
                }
                SUITE_PROOF(x == 0 && y == 0 && z == 0);
            }
        }
    }
}
