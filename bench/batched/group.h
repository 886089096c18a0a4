/* A team copies a group of products to its memory, in order, and many lanes share each product.
 * Sides that are powers of two have code of their own, with a block of sums in each lane. */
#ifndef BATCHED_GROUP_H
#define BATCHED_GROUP_H

#include "bench/batched/kernel.h"

enum {
    /* Of each operand, in a group: 16 KiB, or one of the largest products. */
    ROOM = COMPILER_IS_GCC ? LONGEST_SIDE * LONGEST_SIDE : TEAM_LANES * LANE_ITEMS,
    ITEMS = ROOM / TEAM_LANES,
    MOST_ROWS = 4, /* of a lane's block, which is a vector wide */
    /* GCC has no team memory, so its lanes read the operands where they are. */
    COPIES_OPERANDS = !COMPILER_IS_GCC,
    STEPS = COPIES_OPERANDS ? 4 : 8, /* that are unrolled, so that their loads overlap */
    MOST_TOGETHER = COPIES_OPERANDS ? 1 : 8,
};

struct __attribute__((aligned(16))) operands {
    real a[ROOM], b[ROOM];
};

ON_BOTH_SIDES int products_in_group(int side) {
    return ROOM / (side * side);
}

BEGIN_DECLARE_TARGET
/* Moves `width` elements at once: a vector, or one where the group may start anywhere. */
ALWAYS_INLINE void copy_operands(int width, int elements, const real *a, const real *b,
                                 struct operands *to, int lane) {
    real from_a[ITEMS], from_b[ITEMS];
    UNROLLED for (int e = 0; e < ITEMS; e += width) {
        const int place = lane * width + e * TEAM_LANES, inside = place < elements ? place : 0;
        load_elements(width, from_a + e, a + inside);
        load_elements(width, from_b + e, b + inside);
    }
    UNROLLED for (int e = 0; e < ITEMS; e += width) {
        store_elements(width, to->a + lane * width + e * TEAM_LANES, from_a + e);
        store_elements(width, to->b + lane * width + e * TEAM_LANES, from_b + e);
    }
}

/* Adds a vector of each of the block's rows of A, times as many rows of B. */
ALWAYS_INLINE void add_terms(int side, int rows, const real *a, const real *b,
                             real sums[MOST_ROWS][VECTOR]) {
    real left[VECTOR], right[VECTOR][VECTOR];
    UNROLLED for (int l = 0; l < VECTOR; l++) {
        load_vector(right[l], b + l * side);
    }
    UNROLLED for (int i = 0; i < rows; i++) {
        load_vector(left, a + i * side * side / rows);
        UNROLLED for (int term = 0; term < VECTOR * VECTOR; term++) {
            sums[i][term % VECTOR] += left[term / VECTOR] * right[term / VECTOR][term % VECTOR];
        }
    }
}

/* A block's rows lie apart, so that neighbouring lanes store neighbouring vectors. A lane works on
 * `together` blocks before it stores any. Those past the last are the last again. */
ALWAYS_INLINE void multiply_blocks(int side, int together, int elements, const real *a,
                                   const real *b, real *c, unsigned lane) {
    const int rows = side / 4 < MOST_ROWS ? side / 4 : MOST_ROWS;
    const unsigned apart = side * side / rows, end = (unsigned)elements / rows;
    UNROLLED_BY(1)
    for (unsigned first = lane * VECTOR; first < end; first += together * TEAM_LANES * VECTOR) {
        real sums[MOST_TOGETHER][MOST_ROWS][VECTOR] = {{{0}}};
        unsigned corners[MOST_TOGETHER];
        UNROLLED for (int t = 0; t < together; t++) {
            const unsigned e =
                t ? (unsigned)smaller(first + t * TEAM_LANES * VECTOR, end - VECTOR) : first;
            const unsigned start = e / apart * side * side, column = e % side;
            corners[t] = start + e % apart;
            UNROLLED_BY(STEPS) for (int l = 0; l < side; l += VECTOR) {
                add_terms(side, rows, a + corners[t] - column + l, b + start + column + l * side,
                          sums[t]);
            }
        }
        UNROLLED for (int i = 0; i < together * rows; i++) {
            store_vector(c + corners[i / rows] + i % rows * apart, sums[i / rows][i % rows]);
        }
    }
}

/* Any side: a lane takes one element of C at a time. */
ALWAYS_INLINE void multiply_elements(unsigned side, int elements, const real *a, const real *b,
                                     real *c, unsigned lane) {
    for (unsigned e = lane; e < (unsigned)elements; e += TEAM_LANES) {
        const real *left = a + e / side * side,
                   *right = b + e / (side * side) * side * side + e % side;
        real sum = 0;
        UNROLLED_BY(4) for (unsigned l = 0; l < side; l++) {
            sum += left[l] * right[l * side];
        }
        c[e] = sum;
    }
}

LANE_FUNCTION void multiply_lane(int side, int elements, const real *a, const real *b, real *c,
                                 int lane) {
    if (side == 4) {
        multiply_blocks(4, MOST_TOGETHER, elements, a, b, c, lane);
    } else if (side == 8) {
        multiply_blocks(8, (MOST_TOGETHER + 1) / 2, elements, a, b, c, lane);
    } else if (side == 16) {
        multiply_blocks(16, 1, elements, a, b, c, lane);
    } else if (side == 32) {
        multiply_blocks(32, 1, elements, a, b, c, lane);
    } else {
        multiply_elements(side, elements, a, b, c, lane);
    }
}

ALWAYS_INLINE void multiply_group(int64_t count, int side, const real *a, const real *b, real *c,
                                  int64_t group, struct operands *memory) {
    const int most = products_in_group(side);
    const int elements = (int)smaller(count - group * most, most) * side * side;
    const int64_t start = group * most * side * side;
    FOR_TEAM_LANES(lane) {
        if (COPIES_OPERANDS && side % 2 == 0) {
            copy_operands(VECTOR, elements, a + start, b + start, memory, lane);
        } else if (COPIES_OPERANDS) {
            copy_operands(1, elements, a + start, b + start, memory, lane);
        }
    }
    TEAM_BARRIER
    FOR_TEAM_LANES(lane) {
        multiply_lane(side, elements, COPIES_OPERANDS ? memory->a : a + start,
                      COPIES_OPERANDS ? memory->b : b + start, c + start, lane);
    }
    TEAM_BARRIER
}
END_DECLARE_TARGET

#endif
