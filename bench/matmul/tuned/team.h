/* A team's share of `tuned`: a pipeline that copies slabs of A and B into team memory, and from
 * there into registers, while the warps multiply the ones before. */
#ifndef MATMUL_TUNED_TEAM_H
#define MATMUL_TUNED_TEAM_H

#ifdef WITHOUT_TENSOR_CORES
#include "bench/matmul/tuned/warp_fma.h"
#else
#include "bench/matmul/tuned/warp_tensor.h"
#endif

enum { MOST_COPIES = 8 }; /* by one thread, for one slab of one matrix */

/* Where a thread's copies for a slab come from. Its lanes neighbour each other along the rows. */
struct copies {
    const real *a[MOST_COPIES], *b[MOST_COPIES];
};

struct place {
    int row, column;
};

BEGIN_DECLARE_TARGET

ALWAYS_INLINE int threads_of(struct tiling t) {
    return t.warps_m * t.warps_n * WARP;
}

/* Elements in a stage of team memory: A's slab, then B's. */
ALWAYS_INLINE int a_slab_size(struct tiling t) {
    return (t.m + A_PADDING) * t.k;
}

ALWAYS_INLINE int stage_size(struct tiling t) {
    return a_slab_size(t) + t.k * t.n;
}

/* Elements in one copy. */
ALWAYS_INLINE int a_width(bool aligned) {
    return aligned && A_IN_VECTORS ? VECTOR : 1;
}

ALWAYS_INLINE int b_width(bool aligned) {
    return aligned ? VECTOR : 1;
}

ALWAYS_INLINE int a_copies(struct tiling t, bool aligned) {
    return t.m * t.k / a_width(aligned) / threads_of(t);
}

ALWAYS_INLINE int b_copies(struct tiling t, bool aligned) {
    return t.k * t.n / b_width(aligned) / threads_of(t);
}

/* Where a thread's copy lies in a slab that is `width` wide. */
ALWAYS_INLINE struct place place_of(struct tiling t, unsigned thread, int copy, int width,
                                    int elements) {
    const unsigned lanes = (unsigned)(width / elements), threads = (unsigned)threads_of(t);
    const unsigned first = (unsigned)copy * threads;
    return (struct place){(int)(first / lanes + thread / lanes),
                          (int)(first % lanes + thread % lanes) * elements};
}

/* Rows and columns past the edge of C repeat the last ones, so that no copy has to test for it. */
ALWAYS_INLINE struct copies aim_copies(struct tiling t, bool aligned, unsigned thread,
                                       const real *a, const real *b, int64_t n, int64_t k,
                                       struct output out) {
    struct copies copies;
    UNROLLED for (int copy = 0; copy < a_copies(t, aligned); copy++) {
        const struct place at = place_of(t, thread, copy, t.k, a_width(aligned));
        copies.a[copy] = a + smaller(at.row, out.rows - 1) * k + at.column;
    }
    UNROLLED for (int copy = 0; copy < b_copies(t, aligned); copy++) {
        const struct place at = place_of(t, thread, copy, t.n, b_width(aligned));
        copies.b[copy] = b + at.row * n + smaller(at.column, out.columns - b_width(aligned));
    }
    return copies;
}

ALWAYS_INLINE struct copies advanced(struct tiling t, bool aligned, struct copies copies,
                                     int64_t steps, int64_t n) {
    UNROLLED for (int copy = 0; copy < a_copies(t, aligned); copy++) {
        copies.a[copy] += steps;
    }
    UNROLLED for (int copy = 0; copy < b_copies(t, aligned); copy++) {
        copies.b[copy] += steps * n;
    }
    return copies;
}

/* Starts to copy a slab into `stage`. Steps of K from `depth` on, or all unless `wanted`, are
 * zeroes. */
ALWAYS_INLINE void start_copies(struct tiling t, bool aligned, unsigned thread, struct copies from,
                                int depth, bool wanted, real *stage) {
    UNROLLED for (int copy = 0; copy < a_copies(t, aligned); copy++) {
        const struct place at = place_of(t, thread, copy, t.k, a_width(aligned));
        copy_async(stage + a_offset(t, at.row, at.column), from.a[copy],
                   a_width(aligned) * (int)sizeof(real), wanted && at.column < depth);
    }
    UNROLLED for (int copy = 0; copy < b_copies(t, aligned); copy++) {
        const struct place at = place_of(t, thread, copy, t.n, b_width(aligned));
        copy_async(stage + a_slab_size(t) + b_offset(t, at.row, at.column), from.b[copy],
                   b_width(aligned) * (int)sizeof(real), wanted && at.row < depth);
    }
    copies_commit();
}

/* Multiplies `depth` steps of K, from where `a` and `b` point, into `out`. */
ALWAYS_INLINE void multiply_tile(struct tiling t, bool aligned, const real *a, const real *b,
                                 int64_t n, int64_t k, int64_t depth, struct output out,
                                 real *memory) {
    const unsigned thread = (unsigned)thread_number() % (unsigned)threads_of(t);
    const int slabs = (int)divide_up(depth, t.k), steps = t.k / STEP;
    struct copies copies = aim_copies(t, aligned, thread, a, b, n, k, out);

    /* The last slab, which may be ragged, goes first: the loop then meets only whole ones. */
    const int64_t last = (int64_t)(slabs - 1) * t.k;
    start_copies(t, aligned, thread, advanced(t, aligned, copies, last, n), (int)(depth - last),
                 true, memory);
    UNROLLED for (int stage = 1; stage < t.stages; stage++) {
        start_copies(t, aligned, thread, copies, t.k, stage < slabs,
                     memory + stage * stage_size(t));
        copies = advanced(t, aligned, copies, t.k, n);
    }
    copies_wait(t.stages - 1);
    team_barrier();

    struct sums sums = {0};
    struct operands next;
    int stage = 0; /* its offset in team memory */
    load_operands(t, thread, memory, memory + a_slab_size(t), 0, &next);
    /* With two slabs a turn, operands need not be moved between registers; an odd count gains a
     * slab of zeroes. The tensor tiles have no registers to spare for that. */
    const int slabs_a_turn = A_IN_VECTORS ? 1 : 2;
    for (int left = slabs; left > 0; left -= slabs_a_turn) {
        UNROLLED for (int step = 0; step < slabs_a_turn * steps; step++) {
            const struct operands now = next;
            const bool ends_slab = (step + 1) % steps == 0, wanted = left - step / steps > t.stages;
            real *used = memory + stage;
            if (ends_slab) { /* all of the slab is in registers: its stage can be filled again */
                copies_wait(t.stages - 2);
                team_barrier();
                stage = stage == (t.stages - 1) * stage_size(t) ? 0 : stage + stage_size(t);
            }
            if (ends_slab && COPIES_FIRST) {
                start_copies(t, aligned, thread, copies, t.k, wanted, used);
            }
            load_operands(t, thread, memory + stage, memory + stage + a_slab_size(t),
                          (step + 1) % steps, &next);
            if (ends_slab && !COPIES_FIRST) {
                start_copies(t, aligned, thread, copies, t.k, wanted, used);
            }
            if (ends_slab) {
                copies = advanced(t, aligned, copies, t.k, n);
            }
            multiply_operands(t, &now, &sums);
        }
    }
    copies_wait(0);
    store_sums(t, thread, &sums, out, aligned);
    team_barrier(); /* the next tile reuses the stages */
}

END_DECLARE_TARGET

#endif
