/* `tuned` for rows of like length, which need no balancing. A few lanes share each row, as many as
 * the mean length is worth. That takes many warps, so GCC does without it. */
#include "bench/spmv/kernel.h"
#include "common/application/tuned.h"

#if HAS_BARE_KERNELS
BEGIN_DECLARE_TARGET
/* The entries that a lane loads at once. */
ALWAYS_INLINE int loads_for(int lanes) {
    return REAL_BITS == 32 || lanes >= 16 ? 8 : 4;
}

ALWAYS_INLINE void multiply_row_among(int lanes, int64_t rows, const int32_t *starts,
                                      const int32_t *indices, const real *values, const real *x,
                                      real *y, int64_t piece, unsigned lane) {
    const int64_t row = piece * (TEAM_LANES / lanes) + lane / lanes;
    const int32_t start = load_index_if(row < rows, starts + row),
                  end = load_index_if(row < rows, starts + row + 1);
    real sum = 0;
    UNROLLED_BY(1)
    for (unsigned e = (unsigned)start + lane % lanes; e < (unsigned)end;
         e += loads_for(lanes) * lanes) {
        const int left = end - (int32_t)e;
        int32_t columns[8];
        real factors[8];
        UNROLLED for (int i = 0; i < loads_for(lanes); i++) {
            columns[i] = load_index_if(i * lanes < left, indices + e + i * lanes);
            factors[i] = load_input_if(i * lanes < left, values + e + i * lanes);
        }
        UNROLLED for (int i = 0; i < loads_for(lanes); i++) {
            sum += factors[i] * load_input_if(i * lanes < left, x + (uint32_t)columns[i]);
        }
    }
    sum = sum_lanes(sum, (int)lane, lanes);
    if (lane % lanes == 0 && row < rows) {
        y[row] = sum;
    }
}
END_DECLARE_TARGET

SPMV_KERNEL(TYPED(spmv_even), real) {
    const int64_t rows = a->rows;
    int lanes = 1;
    while (lanes < WARP_LANES && a->mean_length > lanes * loads_for(lanes)) {
        lanes *= 2;
    }
    const int32_t *starts = a->starts, *indices = a->indices;
    const real *values = a->values;
    TUNED_KERNEL(divide_up(rows * lanes, TEAM_LANES),
                 is_device_ptr(starts, indices, values, x, y)) {
        FOR_TUNED_LANES(piece, , lane) {
            UNROLLED for (int each = 1; each <= WARP_LANES;
                          each *= 2) { /* Each gets its own code. */
                if (lanes == each) {
                    multiply_row_among(each, rows, starts, indices, values, x, y, piece,
                                       (unsigned)lane);
                }
            }
        }
    }
}
#endif
