/* A team reduces rows, with as many lanes to a row as its length is worth. A whole array is first
 * cut into long rows, whose results are then one short row. */
#ifndef REDUCE_ROWS_H
#define REDUCE_ROWS_H

#include "bench/reduce/kernel.h"

struct partials {
    real values[TEAM_LANES];
    int32_t places[TEAM_LANES];
};

/* The results of the long rows. */
struct chunks {
    real values[MOST_CHUNKS];
    int32_t places[MOST_CHUNKS];
};

/* The lanes to a row, as a power of two. */
ON_BOTH_SIDES int row_shift(int64_t columns) {
    int shift = 0;
    while (1 << shift < TEAM_LANES && (2 << shift) * LANE_ITEMS <= columns) {
        shift++;
    }
    return shift;
}

static inline int64_t count_pieces(int64_t n, int64_t columns) {
    return divide_up(divide_up(n, columns), TEAM_LANES >> row_shift(columns));
}

BEGIN_DECLARE_TARGET
/* Of x[first], x[first + stride] and so on. All of a batch are loaded before any is used. */
LANE_FUNCTION void reduce_lane(bool largest, const real *x, int64_t first, int64_t end, int stride,
                               struct partials *partials, int lane) {
    struct candidate result = no_candidate();
    const real nothing = result.value = largest ? result.value : 0;
    UNROLLED_BY(1) for (int64_t i = first; i < end; i += LANE_ITEMS * stride) {
        const int left = (int)(end - i);
        real values[LANE_ITEMS];
        UNROLLED for (int e = 0; e < LANE_ITEMS; e++) {
            values[e] = e * stride < left ? x[i + e * stride] : nothing;
        }
        UNROLLED for (int e = 0; e < LANE_ITEMS; e++) {
            if (largest && values[e] > result.value) {
                result.value = values[e];
                result.place = (int32_t)i + e * stride;
            }
        }
        UNROLLED for (int e = LANE_ITEMS - 1; e > 0; e--) {
            values[(e - 1) / 2] += values[e];
        }
        result.value = largest ? result.value : result.value + values[0];
    }
    partials->values[lane] = result.value;
    if (largest) {
        partials->places[lane] = result.place;
    }
}

/* Writes each row's sum or largest value to `values`. The latter's place goes to `places`, through
 * `origins` where x itself holds the results of rows. */
ALWAYS_INLINE void reduce_rows(bool largest, int64_t n, int64_t columns, int shift, const real *x,
                               const int32_t *origins, real *values, int32_t *places, int64_t piece,
                               struct partials *partials) {
    const int width = 1 << shift, rows = TEAM_LANES >> shift;
    FOR_TEAM_LANES(lane) {
        const int64_t start = (piece * rows + (lane >> shift)) * columns;
        reduce_lane(largest, x, start + (lane & (width - 1)), smaller(start + columns, n), width,
                    partials, lane);
    }
    TEAM_BARRIER
    FOR_TEAM_LANES(lane) {
        const int64_t row = piece * rows + lane;
        if (lane < rows && row * columns < n) {
            struct candidate best = no_candidate();
            real sum = 0;
            UNROLLED_BY(8) for (int i = lane * width; i < (lane + 1) * width; i++) {
                const struct candidate next = {partials->values[i],
                                               largest ? partials->places[i] : 0};
                best = better(best, next);
                sum += next.value;
            }
            values[row] = largest ? best.value : sum;
            if (largest) {
                places[row] = origins ? origins[best.place] : best.place;
            }
        }
    }
    TEAM_BARRIER
}
END_DECLARE_TARGET

#endif
