/* A team reduces rows, with as many lanes to a row as its length is worth. A whole array is first
 * cut into long rows, whose results are then one short row. */
#ifndef REDUCE_ROWS_H
#define REDUCE_ROWS_H

#include "bench/reduce/kernel.h"

enum { GROUP = WARP_LANES }; /* the most results that one lane combines */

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
/* All of a batch are loaded before any is used. Unless it is `whole`, only `left` remain. */
ALWAYS_INLINE void reduce_batch(bool largest, bool whole, const real *x, int64_t first, int left,
                                int stride, struct candidate *result) {
    const real *from = x + first, nothing = largest ? no_candidate().value : 0;
    real values[LANE_ITEMS];
    UNROLLED for (int e = 0; e < LANE_ITEMS; e++) {
        values[e] = whole || e * stride < left ? load_one(from + e * stride) : nothing;
    }
    real tree[LANE_ITEMS];
    UNROLLED for (int e = 0; e < LANE_ITEMS; e++) {
        tree[e] = values[e];
    }
    UNROLLED for (int e = LANE_ITEMS - 1; e > 0; e--) {
        real *into = &tree[(e - 1) / 2];
        *into = !largest ? *into + tree[e] : tree[e] > *into ? tree[e] : *into;
    }
    if (!largest) {
        result->value += tree[0];
    } else if (tree[0] > result->value) {
        int found = 0;
        UNROLLED for (int e = LANE_ITEMS - 1; e >= 0; e--) {
            found = values[e] == tree[0] ? e : found;
        }
        result->value = tree[0];
        result->place = (int32_t)first + found * stride;
    }
}

/* Of x[first], x[first + stride] and so on. */
LANE_FUNCTION void reduce_lane(bool largest, const real *x, int64_t first, int64_t end, int stride,
                               struct partials *partials, int lane) {
    enum { BATCH = LANE_ITEMS * TEAM_LANES };
    struct candidate result = no_candidate();
    result.value = largest ? result.value : 0;
    const int64_t last_whole = stride == TEAM_LANES ? end - (BATCH - TEAM_LANES) : 0;
    UNROLLED_BY(1) for (; first < last_whole; first += BATCH) {
        reduce_batch(largest, true, x, first, 0, TEAM_LANES, &result);
    }
    UNROLLED_BY(1) for (; first < end; first += LANE_ITEMS * stride) {
        reduce_batch(largest, false, x, first, (int)(end - first), stride, &result);
    }
    partials->values[lane] = result.value;
    if (largest) {
        partials->places[lane] = result.place;
    }
}

/* Of `count` partial results that lie `apart`. */
ALWAYS_INLINE struct candidate combine(bool largest, const struct partials *partials, int first,
                                       int count, int apart) {
    struct candidate best = no_candidate();
    real sum = 0;
    UNROLLED_BY(8) for (int i = first; i < first + count * apart; i += apart) {
        const struct candidate next = {partials->values[i], largest ? partials->places[i] : 0};
        best = better(best, next);
        sum += next.value;
    }
    best.value = largest ? best.value : sum;
    return best;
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
    const int count = width > GROUP ? GROUP : width;
    if (width > GROUP) {
        FOR_TEAM_LANES(lane) {
            if ((lane & (width - 1)) < GROUP) {
                const struct candidate some =
                    combine(largest, partials, lane, width / GROUP, GROUP);
                partials->values[lane] = some.value;
                partials->places[lane] = some.place;
            }
        }
        TEAM_BARRIER
    }
    FOR_TEAM_LANES(lane) {
        const int64_t row = piece * rows + lane;
        if (lane < rows && row * columns < n) {
            const struct candidate all = combine(largest, partials, lane * width, count, 1);
            values[row] = all.value;
            if (largest) {
                places[row] = origins ? origins[all.place] : all.place;
            }
        }
    }
    TEAM_BARRIER
}
END_DECLARE_TARGET

#endif
