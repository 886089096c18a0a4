/* A team copies a group of products to its memory, in order, and many lanes share each product.
 * Sides that are powers of two have code of their own, with a block of sums in each lane. Most
 * others go to tuned_tensor.c, where the GPU has the units for it. */
#include "common/application/tuned.h"
#include "bench/batched/kernel.h"

#if HAS_PTX_KERNELS
BATCHED_KERNEL(TYPED(batched_tensor), real);

enum {
    /* Of each operand, in a group: 16 KiB, or one of the largest products. */
    ROOM = FEW_WARPS ? LONGEST_SIDE * LONGEST_SIDE : TEAM_LANES * 4 * VECTOR,
    ITEMS = ROOM / TEAM_LANES,
    MOST_ROWS = 4, /* of a lane's block, which is a vector wide */
    /* A team of one warp has no other to share a copy with. */
    COPIES_OPERANDS = !FEW_WARPS,
    STEPS = COPIES_OPERANDS ? 4 : 8, /* that are unrolled, so that their loads overlap */
    MOST_TOGETHER = COPIES_OPERANDS ? 1 : 8,
};

struct __attribute__((aligned(16))) operands {
    real a[COPIES_OPERANDS ? ROOM : 1], b[COPIES_OPERANDS ? ROOM : 1];
};

BEGIN_DECLARE_TARGET
/* Moves `width` elements at once: a vector, or one where the group may start anywhere. */
ALWAYS_INLINE void copy_operands(int width, int elements, const real *a, const real *b,
                                 struct operands *to, int lane) {
    real from_a[ITEMS], from_b[ITEMS];
    UNROLLED for (int e = 0; e < ITEMS; e += width) {
        const int place = lane * width + e * TEAM_LANES, inside = place < elements ? place : 0;
        load_input(width, from_a + e, a + inside);
        load_input(width, from_b + e, b + inside);
    }
    UNROLLED for (int e = 0; e < ITEMS; e += width) {
        store_elements(width, to->a + lane * width + e * TEAM_LANES, from_a + e);
        store_elements(width, to->b + lane * width + e * TEAM_LANES, from_b + e);
    }
}

ALWAYS_INLINE void load_operand(int width, real *to, const real *from) {
    if (COPIES_OPERANDS) {
        load_elements(width, to, from);
    } else {
        load_input(width, to, from);
    }
}

/* Adds a vector of each of the block's rows of A, times as many rows of B. */
ALWAYS_INLINE void add_terms(int side, int rows, const real *a, const real *b,
                             real sums[MOST_ROWS][VECTOR]) {
    real left[VECTOR], right[VECTOR][VECTOR];
    UNROLLED for (int l = 0; l < VECTOR; l++) {
        load_operand(VECTOR, right[l], b + l * side);
    }
    UNROLLED for (int i = 0; i < rows; i++) {
        load_operand(VECTOR, left, a + i * side * side / rows);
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
            store_output(VECTOR, c + corners[i / rows] + i % rows * apart,
                         sums[i / rows][i % rows]);
        }
    }
}

/* Any side: a lane takes single elements of C. */
ALWAYS_INLINE void multiply_elements(unsigned side, int together, int elements, const real *a,
                                     const real *b, real *c, unsigned lane) {
    UNROLLED_BY(1)
    for (unsigned first = lane; first < (unsigned)elements; first += together * TEAM_LANES) {
        real sums[MOST_TOGETHER] = {0};
        unsigned places[MOST_TOGETHER];
        UNROLLED for (int t = 0; t < together; t++) {
            const unsigned e = places[t] = (unsigned)smaller(first + t * TEAM_LANES, elements - 1);
            UNROLLED_BY(4) for (unsigned l = 0; l < side; l++) {
                real left = 0, right = 0;
                load_operand(1, &left, a + e / side * side + l);
                load_operand(1, &right, b + e / (side * side) * side * side + e % side + l * side);
                sums[t] += left * right;
            }
        }
        UNROLLED for (int t = 0; t < together; t++) {
            c[places[t]] = sums[t];
        }
    }
}

ALWAYS_INLINE void multiply_group(int side, int elements, const real *a, const real *b, real *c,
                                  struct operands *memory, int lane) {
    if (COPIES_OPERANDS) {
        if (side % 2 == 0) {
            copy_operands(VECTOR, elements, a, b, memory, lane);
        } else {
            copy_operands(1, elements, a, b, memory, lane);
        }
        team_barrier();
        a = memory->a, b = memory->b;
    }
    // clang-format off
    switch (side) {
    case 1: multiply_elements(1, MOST_TOGETHER, elements, a, b, c, lane); break;
    case 2: multiply_elements(2, MOST_TOGETHER, elements, a, b, c, lane); break;
    case 3: multiply_elements(3, MOST_TOGETHER, elements, a, b, c, lane); break;
    case 4: multiply_blocks(4, MOST_TOGETHER, elements, a, b, c, lane); break;
    case 8: multiply_blocks(8, (MOST_TOGETHER + 1) / 2, elements, a, b, c, lane); break;
    case 16: multiply_blocks(16, 1, elements, a, b, c, lane); break;
    case 32: multiply_blocks(32, 1, elements, a, b, c, lane); break;
    default: multiply_elements(side, 1, elements, a, b, c, lane);
    }
    // clang-format on
}

LANE_FUNCTION void multiply_run(int64_t count, int side, int most, const real *a, const real *b,
                                real *c, struct operands *memory, int64_t run, int64_t runs,
                                int lane) {
    FOR_PIECES_OF_RUN(group, divide_up(count, most), run, runs) {
        const int64_t first = group * most, start = first * side * side;
        multiply_group(side, (int)smaller(count - first, most) * side * side, a + start, b + start,
                       c + start, memory, lane);
    }
}
END_DECLARE_TARGET

BATCHED_KERNEL(TYPED(batched_tuned), real) {
#if HAS_BARE_KERNELS || HAS_SIMD_TENSOR_CORES
    if (side > 4 && side & (side - 1) && has_fast_f64(device_numbered(device)->gpu.architecture)) {
        TYPED(batched_tensor)(count, side, a, b, c, device, teams, threads, proof);
        return;
    }
#endif
    const int most = ROOM / (side * side);
    const int64_t runs = count_runs(divide_up(count, most));
    TUNED_KERNEL(runs, is_device_ptr(a, b, c)) {
        TEAM_MEMORY(struct operands, memory)
        FOR_TUNED_LANES(run, runs, lane) {
            multiply_run(count, side, most, a, b, c, memory, run, runs, lane);
        }
    }
}
#endif
