/* `tuned` for sides that suit no vector. A warp copies a group of products to its memory as they
 * are, and multiplies each on the f64 tensor cores, in blocks of 8 x 8. That needs a quarter of the
 * loads of plain arithmetic, at any alignment. f32 is widened for it. C takes the place of A, and
 * leaves in whole vectors. */
#define WANTED_LANES 32
#include "bench/batched/kernel.h"
#include "common/application/tuned.h"

#if HAS_BARE_KERNELS || HAS_SIMD_TENSOR_CORES
enum {
    ROOM = LONGEST_SIDE * LONGEST_SIDE,
    VECTORS = ROOM / VECTOR / WARP_LANES, /* of each operand, for a lane */
    AT_ONCE = FEW_WARPS ? 4 : VECTORS, /* More would overrun the stack that GCC gives a kernel. */
    BLOCK = 8,
    STEP = 4, /* of the sum, in one instruction */
    MOST_BLOCKS = LONGEST_SIDE / BLOCK,
    MOST_TOGETHER = 4, /* small products at once, whose waits then overlap */
};

/* A group starts as far into each as it does into a vector. */
struct __attribute__((aligned(16))) operands {
    real a[ROOM], b[ROOM];
};

BEGIN_DECLARE_TARGET
/* `left` has where this lane's rows of A start, and `right` its columns of B. Unless it is
 * `inside`, its step `l` is past the side and counts as zero. */
ALWAYS_INLINE void add_step(int blocks, int side, int l, bool inside, const real *a, const real *b,
                            const int left[MOST_BLOCKS], const int right[MOST_BLOCKS],
                            double (*sums)[2]) {
    double of_a[MOST_BLOCKS], of_b[MOST_BLOCKS];
    UNROLLED for (int i = 0; i < blocks; i++) {
        const real from_a = a[left[i] + l], from_b = b[right[i] + l * side];
        of_a[i] = either(inside, from_a, 0), of_b[i] = either(inside, from_b, 0);
    }
    UNROLLED for (int j = 0; j < blocks; j++) {
        UNROLLED for (int i = 0; i < blocks - 1; i += 2) {
            multiply_add_16x8(sums[i * blocks + j], sums[(i + 1) * blocks + j], of_a[i],
                              of_a[i + 1], of_b[j]);
        }
        if (blocks % 2) {
            multiply_add_8x8(sums[(blocks - 1) * blocks + j], of_a[blocks - 1], of_b[j]);
        }
    }
}

/* Rows, columns and products past the last are the last again. */
ALWAYS_INLINE void multiply_in_place(int blocks, int together, int products, int side, real *a,
                                     const real *b, int lane) {
    const int group = lane / STEP, step = lane % STEP, area = side * side;
    int left[MOST_BLOCKS], right[MOST_BLOCKS];
    UNROLLED for (int i = 0; i < blocks; i++) {
        right[i] = i * BLOCK + group < side ? i * BLOCK + group : side - 1;
        left[i] = right[i] * side;
    }
    UNROLLED_BY(1) for (int first = 0; first < products; first += together) {
        warp_barrier();
        double sums[MOST_BLOCKS * MOST_BLOCKS][2] = {{0}};
        int starts[MOST_TOGETHER];
        UNROLLED for (int t = 0; t < together; t++) {
            starts[t] = (first + t < products ? first + t : products - 1) * area;
        }
        UNROLLED_BY(1) for (int done = 0; done < side; done += STEP) {
            /* The instruction hangs if the lanes part, so this has no branch. */
            const int mask = (done + step - side) >> 31, l = (done + step) & mask;
            UNROLLED for (int t = 0; t < together; t++) {
                add_step(blocks, side, l, mask & 1, a + starts[t], b + starts[t], left, right,
                         sums + t * blocks * blocks);
            }
        }
        warp_barrier();
        UNROLLED for (int at = 0; at < together * blocks * blocks * 2; at++) {
            const int t = at / (2 * blocks * blocks), i = at / (2 * blocks) % blocks,
                      j = at / 2 % blocks;
            const int column = j * BLOCK + 2 * step + at % 2;
            if ((i < blocks - 1 || i * BLOCK + group < side) & (j < blocks - 1 || column < side)) {
                // NOLINTNEXTLINE(clang-analyzer-core.Undefined*): it does not follow the division
                a[starts[t] + left[i] + column] = (real)sums[at / 2][at % 2];
            }
        }
    }
}

ALWAYS_INLINE void multiply_group(int64_t start, int products, int side, const real *a,
                                  const real *b, real *c, struct operands *memory, int lane) {
    const int lead = (int)(start & (VECTOR - 1)), end = lead + products * side * side;
    a += start - lead, b += start - lead, c += start - lead;
    UNROLLED_BY(AT_ONCE) for (int v = 0; v < VECTORS; v++) {
        const int e = (v * WARP_LANES + lane) * VECTOR;
        const int bytes = (end - e < VECTOR ? end - e : VECTOR) * (int)sizeof(real);
        if (bytes > 0) {
            start_vector_copy(memory->a + e, a + e, bytes);
            start_vector_copy(memory->b + e, b + e, bytes);
        }
    }
    finish_vector_copies();
    warp_barrier();
    if (side <= BLOCK) {
        multiply_in_place(1, MOST_TOGETHER, products, side, memory->a + lead, memory->b + lead,
                          lane);
    } else if (side <= 2 * BLOCK) {
        multiply_in_place(2, 2, products, side, memory->a + lead, memory->b + lead, lane);
    } else if (side <= 3 * BLOCK) {
        multiply_in_place(3, 1, products, side, memory->a + lead, memory->b + lead, lane);
    } else {
        multiply_in_place(4, 1, products, side, memory->a + lead, memory->b + lead, lane);
    }
    warp_barrier();
    const int first = lead ? VECTOR : 0, last = end & -VECTOR;
    UNROLLED_BY(1) for (int done = 0; done < VECTORS; done += AT_ONCE) {
        real values[AT_ONCE][VECTOR];
        UNROLLED for (int v = 0; v < AT_ONCE; v++) {
            load_vector(values[v], memory->a + ((done + v) * WARP_LANES + lane) * VECTOR);
        }
        UNROLLED for (int v = 0; v < AT_ONCE; v++) {
            const int e = ((done + v) * WARP_LANES + lane) * VECTOR;
            if (e >= first && e < last) {
                store_output(VECTOR, c + e, values[v]);
            }
        }
    }
    const int ragged = lane < VECTOR ? lead + lane : last + lane - VECTOR; /* at either end */
    if (ragged < (lane < VECTOR ? first : end)) {
        c[ragged] = memory->a[ragged];
    }
    warp_barrier();
}

LANE_FUNCTION void multiply_run(int64_t count, int side, int most, const real *a, const real *b,
                                real *c, struct operands *memory, int64_t run, int64_t runs,
                                int lane) {
    FOR_PIECES_OF_RUN(group, divide_up(count, most), run, runs) {
        const int64_t first = group * most;
        multiply_group(first * side * side, (int)smaller(count - first, most), side, a, b, c,
                       memory, lane);
    }
}
END_DECLARE_TARGET

BATCHED_KERNEL(TYPED(batched_tensor), real) {
    const int most = (ROOM - (side % 2 ? VECTOR - 1 : 0)) / (side * side);
    const int64_t runs = count_runs(divide_up(count, most));
    TUNED_KERNEL(runs, is_device_ptr(a, b, c)) {
        TEAM_MEMORY(struct operands, memory)
        FOR_TUNED_LANES(run, runs, lane) {
            multiply_run(count, side, most, a, b, c, memory, run, runs, lane);
        }
    }
}
#endif
